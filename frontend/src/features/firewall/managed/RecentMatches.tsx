import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import type { Zone } from '@/api/types'
import { count } from '@/ui/format'

import type { Owner } from '../owner'
import { hitsQuery } from '../rules/queries'
import { Hits } from '../rules/RuleRow'
import classes from './Managed.module.css'
import { type ManagedSet, rulesOf } from './tuning'

const SHOWN_RULES = 5

interface Props {
  owner: Owner
  zone: Zone
  set: ManagedSet
  isLogging: boolean
}

/** The rules that matched most, each with the way to its events. */
export function RecentMatches({ owner, zone, set, isLogging }: Props) {
  const { data: hits, error } = useQuery(hitsQuery(owner))
  if (!hits)
    return (
      error && (
        <Text size="sm" c="var(--bad)">
          Could not load the hits. {error.message}
        </Text>
      )
    )
  const matched = rulesOf(set)
    .map((rule) => ({ ...rule, hits: hits.get(rule.id) ?? 0 }))
    .filter((rule) => rule.hits > 0)
    .sort((one, other) => other.hits - one.hits)
  if (matched.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        No request has looked like an attack in the last 24 hours.
      </Text>
    )
  }
  const title = isLogging ? 'What it would have blocked' : 'What it found'
  const rest = matched.length - SHOWN_RULES
  return (
    <div>
      <Text size="sm" fw={600} mb={6}>
        {title} in the last 24 hours
      </Text>
      <div className={classes.box}>
        <ul className={classes.entries} aria-label={title}>
          {matched.slice(0, SHOWN_RULES).map((rule) => (
            <li key={rule.id}>
              <div className={classes.text}>
                <code>{rule.number}</code> {rule.description}
              </div>
              <Hits zoneId={zone.id} ruleId={rule.id} hits={rule.hits} />
            </li>
          ))}
        </ul>
      </div>
      <Text size="sm" c="dimmed" mt={6}>
        {rest > 0 && `${count(rest, 'more rule')} had fewer hits. `}If one of these was harmless, its event offers an
        exception for just that path and field.
      </Text>
    </div>
  )
}
