import { Button, Group, Menu, NativeSelect } from '@mantine/core'
import { Download, ZoomOut } from 'lucide-react'

import { API_ROOT, queryString } from '@/api/curl'
import { DemoTraffic } from '@/features/firewall/events/DemoTraffic'
import { keysOf } from '@/ui/keys'
import { choiceParam } from '@/ui/search'

import { ranges, USUAL_RANGE } from './search'
import { topics, topicsOf } from './topics'
import type { View } from './view'

const times = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', hour: 'numeric', minute: 'numeric' })

export function Toolbar({ view: { subject, search, period, show } }: { view: View }) {
  const { since, until, range } = search
  const zoomed = since && until ? [{ value: '', label: times.formatRange(new Date(since), new Date(until)) }] : []
  const tables = [
    { table: 'timeseries', label: 'Figures of every chart' },
    ...topicsOf(subject).map((table) => ({ table, label: topics[table].title })),
  ]
  return (
    <Group justify="space-between" gap="xs">
      <Group gap="xs">
        <NativeSelect
          aria-label="Period"
          data={[...zoomed, ...keysOf(ranges).map((value) => ({ value, label: ranges[value].label }))]}
          value={since ? '' : (range ?? USUAL_RANGE)}
          onChange={({ currentTarget }) => show({ range: choiceParam(currentTarget.value, keysOf(ranges)) })}
        />
        {since && (
          <Button variant="default" leftSection={<ZoomOut size={15} />} onClick={() => show({ range })}>
            Zoom out
          </Button>
        )}
        <Menu position="bottom-start" shadow="md" withinPortal={false} withInitialFocusPlaceholder={false}>
          <Menu.Target>
            <Button variant="default" leftSection={<Download size={15} />}>
              Export CSV
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {tables.map(({ table, label }) => (
              <Menu.Item
                key={table}
                component="a"
                download
                href={`${API_ROOT}${subject.path}/export${queryString({ ...period, table })}`}
              >
                {label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </Group>
      {subject.zone && <DemoTraffic zone={subject.zone} />}
    </Group>
  )
}
