import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ChartColumn } from 'lucide-react'
import type { ReactNode } from 'react'

import { Floods } from '@/features/packets/Floods'
import { Empty } from '@/ui/Empty'
import { number } from '@/ui/format'
import { keysOf } from '@/ui/keys'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import classes from './Analytics.module.css'
import { Changes } from './Changes'
import { charts } from './charts'
import { changesQuery, type Figures, type Traffic, trafficQuery } from './queries'
import { Toolbar } from './Toolbar'
import { TopLists } from './TopLists'
import { TrafficChart } from './TrafficChart'
import { useView } from './view'

const isIdle = ({ totals }: Traffic) => totals.requests.all === 0 && totals.dns.queries === 0

export function TrafficPage() {
  const view = useView()
  const { subject, period, search, pollMs } = view
  const traffic = useQuery({ ...trafficQuery(subject, period), refetchInterval: pollMs })
  const changes = useQuery({ ...changesQuery(subject, period), refetchInterval: pollMs })
  const { data } = traffic

  const module = (name: keyof typeof charts, children: ReactNode) => (
    <Module
      key={name}
      title={charts[name].title}
      description={charts[name].description}
      help={<p>{charts[name].help}</p>}
      api={[{ title: 'Get the figures of every chart', path: `${subject.path}/dashboard`, query: period }]}
    >
      {children}
    </Module>
  )
  const body = (name: keyof typeof charts, loaded: Traffic) => (
    <ModuleBody gap="xs" flex={1}>
      <TrafficChart
        subject={subject}
        chart={charts[name]}
        traffic={loaded}
        changes={changes.data?.changes}
        onZoom={(zoomed) => view.show({ ...search, ...zoomed })}
      />
      {name === 'statuses' && <Errors {...loaded.totals} />}
    </ModuleBody>
  )
  const nothing = (
    <Empty icon={ChartColumn} title="No traffic in this period">
      Requests for proxied names, and DNS queries, show here within seconds.
    </Empty>
  )
  return (
    <>
      <Toolbar view={view} />
      {module(
        'requests',
        <Loaded query={traffic} what="the traffic" rows={6}>
          {(loaded) => (isIdle(loaded) ? nothing : body('requests', loaded))}
        </Loaded>,
      )}
      {data && !isIdle(data) && (
        <div className={classes.grid}>
          {keysOf(charts).map((name) => name !== 'requests' && module(name, body(name, data)))}
        </div>
      )}
      {data && data.totals.requests.all > 0 && (
        <TopLists view={view} chartedSince={traffic.isPlaceholderData ? undefined : data.since} />
      )}
      <Changes view={view} changes={changes} />
      {subject.zone && <Floods zone={subject.zone} />}
    </>
  )
}

const ERRORS_NAMED = 5

function Errors({ requests }: Figures) {
  const errors = Object.entries(requests.http_status)
    .filter(([status]) => Number(status) >= 400)
    .sort(([, one], [, other]) => other - one)
    .slice(0, ERRORS_NAMED)
  return (
    errors.length > 0 && (
      <Text size="xs" c="dimmed">
        Commonest errors: {errors.map(([status, times]) => `${status} (${number(times)})`).join(', ')}
      </Text>
    )
  )
}
