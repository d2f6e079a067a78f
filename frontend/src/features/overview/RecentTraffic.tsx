import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'

import type { Zone } from '@/api/types'
import { charts } from '@/features/analytics/charts'
import { changesQuery, trafficQuery } from '@/features/analytics/queries'
import { ranges } from '@/features/analytics/search'
import { subjectOf } from '@/features/analytics/subject'
import { TrafficChart } from '@/features/analytics/TrafficChart'
import { ButtonLink } from '@/ui/ButtonLink'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { NoRows } from '@/ui/Rows'

const POLL_MS = 15_000
const period = { since: `-${ranges['24h'].minutes}` }

export function RecentTraffic({ zone }: { zone: Zone }) {
  const subject = subjectOf(zone)
  const traffic = useQuery({ ...trafficQuery(subject, period), refetchInterval: POLL_MS })
  const enabled = !!traffic.data?.totals.requests.all
  const changes = useQuery({ ...changesQuery(subject, period), refetchInterval: POLL_MS, enabled })
  const navigate = useNavigate()
  const analytics = { to: '/zones/$zoneId/analytics', params: { zoneId: zone.id } } as const
  return (
    <Module
      title="Requests"
      description="The last 24 hours, with your changes."
      control={
        <ButtonLink variant="default" {...analytics}>
          See all charts
        </ButtonLink>
      }
      help={<p>{charts.requests.help}</p>}
      api={[{ title: 'Get the figures', path: `${subject.path}/dashboard`, query: period }]}
    >
      <Loaded query={traffic} what="the traffic" rows={1}>
        {(loaded) =>
          enabled ? (
            <ModuleBody>
              <TrafficChart
                subject={subject}
                chart={charts.requests}
                traffic={loaded}
                changes={changes.data?.changes}
                onZoom={(search) => void navigate({ ...analytics, search })}
              />
            </ModuleBody>
          ) : (
            <NoRows>Nobody has asked the edges for a proxied name.</NoRows>
          )
        }
      </Loaded>
    </Module>
  )
}
