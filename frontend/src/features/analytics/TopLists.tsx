import { Anchor, Text, Title } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'

import { countryName } from '@/features/firewall/events/naming'
import { VisitorText } from '@/features/firewall/events/VisitorText'
import { day, number } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import classes from './Analytics.module.css'
import { type TopEntry, topQuery } from './queries'
import { type Topic, topics, topicsOf } from './topics'
import type { View } from './view'

const FEW = 8
const MANY = 50

const help = (
  <>
    <p>
      A count with ≈ is an estimate. The edges count a sample of these values, and keep only the frequent ones, so that
      no flood of made-up paths can fill their memory. The charts’ totals are exact.
    </p>
    <p>
      Click a value to watch its requests in the live tail. Countries are known only if the operator has given the edges
      a database of them.
    </p>
  </>
)

export function TopLists({ view, chartedSince }: { view: View; chartedSince?: string }) {
  const { subject, period, pollMs } = view
  const [showsMany, { toggle }] = useDisclosure()
  const query = { ...period, limit: showsMany ? MANY : FEW }
  const lists = useQuery({ ...topQuery(subject, query), refetchInterval: 2 * pollMs })
  return (
    <Module
      title="Most requests"
      description="What was asked for, and by whom. Counts with ≈ are estimates."
      help={help}
      api={[{ title: 'Get the top lists', path: `${subject.path}/top`, query }]}
    >
      <Loaded query={lists} what="the top lists" rows={5}>
        {(top) => (
          <ModuleBody gap="xs">
            <div className={classes.lists} data-count={topicsOf(subject).length}>
              {topicsOf(subject).map((topic) => (
                <div key={topic}>
                  <Title order={3} size="sm" mb={6}>
                    {topics[topic].title}
                  </Title>
                  {top[topic].entries.length === 0 && (
                    <Text size="sm" c="dimmed">
                      None on record.
                    </Text>
                  )}
                  <ol className={classes.list} aria-label={topics[topic].title}>
                    {top[topic].entries.map((entry) => (
                      <li key={`${entry.zone?.id ?? ''} ${entry.value}`} style={barOf(entry, top[topic].entries)}>
                        <Value view={view} topic={topic} entry={entry} />
                        <span>
                          {top[topic].is_estimate && '≈ '}
                          {number(entry.requests)}
                        </span>
                      </li>
                    ))}
                  </ol>
                </div>
              ))}
            </div>
            {!lists.isPlaceholderData && chartedSince && isShorter(top.since, chartedSince) && (
              <Text size="xs" c="dimmed">
                These lists reach back only to {day(new Date(top.since))}.
              </Text>
            )}
            {topicsOf(subject).some((topic) => top[topic].entries.length >= FEW) && (
              <Anchor component="button" type="button" size="sm" ml="auto" onClick={toggle}>
                {showsMany ? 'Show fewer' : 'Show more'}
              </Anchor>
            )}
          </ModuleBody>
        )}
      </Loaded>
    </Module>
  )
}

/** Each answer is rounded to its own steps, which are at most a day. */
const isShorter = (since: string, than: string) => Date.parse(since) - Date.parse(than) > 86_400_000

const barOf = (entry: TopEntry, [first = entry]: TopEntry[]) => ({
  backgroundSize: `${(100 * entry.requests) / first.requests}% 100%`,
})

function Value({ view: { subject, search }, topic, entry }: { view: View; topic: Topic; entry: TopEntry }) {
  const { value, zone } = entry
  const { unknown, filter } = topics[topic]
  const zoneId = zone?.id ?? subject.zone?.id
  if (value === '') return <span>{unknown}</span>
  if (!filter) {
    return (
      <Link to="/zones/$zoneId/analytics" params={{ zoneId: zoneId ?? '' }} search={search}>
        <bdi>{value}</bdi>
      </Link>
    )
  }
  const site = subject.zone ? '' : (zone?.name ?? '')
  const text = topic === 'countries' ? countryName(value) : <VisitorText isBrief>{site + value}</VisitorText>
  const watched = { [filter]: value }
  return zoneId ? (
    <Link to="/zones/$zoneId/analytics/tail" params={{ zoneId }} search={watched}>
      {text}
    </Link>
  ) : (
    <Link to="/organizations/$accountId/analytics/tail" params={{ accountId: subject.ids.account_id }} search={watched}>
      {text}
    </Link>
  )
}
