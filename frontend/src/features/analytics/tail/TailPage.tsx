import { Button, Group, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useNavigate, useSearch } from '@tanstack/react-router'
import { Download, Pause, Play, Radio } from 'lucide-react'

import { DemoTraffic } from '@/features/firewall/events/DemoTraffic'
import { download } from '@/ui/download'
import { Empty } from '@/ui/Empty'
import { count, number } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Status } from '@/ui/Status'

import { readTailSearch } from '../search'
import { useSubject } from '../subject'
import { Filters } from './Filters'
import { Line } from './Line'
import { filterOf, MAX_LINES, type TailLine, tailQuery } from './queries'
import classes from './Tail.module.css'

const help = (
  <>
    <p>
      The edges send requests only while somebody watches, and nothing is stored. The tail therefore starts empty, and
      misses what comes while it is paused or its tab is hidden. Opening a line pauses it.
    </p>
    <p>
      Filters apply on the edges. If more requests fit than a tail can carry, the rest are counted as skipped: narrow
      the filters to see them. For every request, ask the operator for the edges’ access logs.
    </p>
  </>
)

function save(lines: TailLine[]) {
  const text = lines.toReversed().map((line) => `${JSON.stringify(line)}\n`)
  download(new Blob(text, { type: 'application/jsonl' }), 'requests.jsonl')
}

export function TailPage() {
  const search = readTailSearch(useSearch({ strict: false }))
  const subject = useSubject()
  const navigate = useNavigate()
  const [isPaused, { open: pause, close: resume }] = useDisclosure()
  const tail = useQuery({ ...tailQuery(subject, search), enabled: ({ state }) => !isPaused || !state.data })
  const { only_threats, ...query } = filterOf(search)
  return (
    <Module
      title="Live tail"
      description="Requests as the edges answer them, newest first."
      control={
        <Group gap="xs">
          <Button
            variant={isPaused ? 'filled' : 'default'}
            leftSection={isPaused ? <Play size={15} /> : <Pause size={15} />}
            disabled={!tail.data}
            onClick={isPaused ? resume : pause}
          >
            {isPaused ? 'Resume' : 'Pause'}
          </Button>
          <Button
            variant="default"
            leftSection={<Download size={15} />}
            disabled={!tail.data?.lines.length}
            onClick={() => save(tail.data?.lines ?? [])}
          >
            Save as JSON
          </Button>
        </Group>
      }
      help={help}
      api={[
        {
          title: 'Start a tail, then ask each second with the last answer’s cursor',
          path: `${subject.path}/tail`,
          query: { ...query, only_threats: only_threats && 'true' },
        },
      ]}
    >
      <ModuleBody>
        <Filters
          search={search}
          onChange={(wanted) => {
            resume()
            void navigate({ to: '.', search: wanted, resetScroll: false })
          }}
        />
      </ModuleBody>
      <Loaded query={tail} what="the tail">
        {({ lines, seen, skipped }) => (
          <>
            <Group gap="xs" className={classes.tally}>
              {isPaused || tail.isError ? (
                <Status tone="neutral" label={isPaused ? 'Paused' : 'Interrupted'} />
              ) : (
                <Status tone="good" label="Watching" />
              )}
              <Text size="sm" c="dimmed">
                {count(seen, 'request')}
                {seen > MAX_LINES && `, of which the last ${MAX_LINES} are listed`}
                {skipped > 0 && `. ${number(skipped)} more came too fast and were skipped`}
              </Text>
            </Group>
            {lines.length === 0 ? (
              <Empty
                icon={Radio}
                title="Waiting for requests"
                actions={subject.zone && <DemoTraffic zone={subject.zone} />}
              >
                Those that fit the filters show here within seconds.
              </Empty>
            ) : (
              <ul className={classes.lines} aria-label="Requests">
                {lines.map((line) => (
                  <Line key={line.ray_id} line={line} onOpen={pause} />
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </Module>
  )
}
