import { Anchor, Group, Tabs, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'

import { may } from '@/api/permissions'
import { ButtonLink } from '@/ui/ButtonLink'
import { count, number } from '@/ui/format'
import { keysOf } from '@/ui/keys'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { NoRows } from '@/ui/Rows'
import { choiceParam } from '@/ui/search'

import { NEW } from '../rules/search'
import classes from './Events.module.css'
import { type Column, columns } from './filter'
import { countryName, nameOfRule } from './naming'
import { callFor, type EventGroup, groupsQuery } from './queries'
import type { View } from './view'
import { VisitorText } from './VisitorText'

const FEW = 5
const MANY = 50
/** Leaves room in a rule's description for the words around it. */
const NAME_LENGTH = 120

const help = (
  <>
    <p>
      The values that the chosen events have most often. <b>Draft a rule</b> opens the editor with an expression for all
      requests with that value, and saves nothing. Try it there with what-if before you block.
    </p>
    <p>Countries and AS numbers are known only if the operator has given the edges a database of them.</p>
  </>
)

export function Groups({ view }: { view: View }) {
  const { zone, filter, show, pollMs } = view
  const [showsMany, { toggle }] = useDisclosure()
  const query = { ...view.query, by: filter.by ?? 'client_ip', limit: showsMany ? MANY : FEW }
  const groups = useQuery({ ...groupsQuery(zone, query), refetchInterval: pollMs })
  return (
    <Module
      title="Most frequent"
      description="Look closer at a group of events, or turn it into a rule."
      help={help}
      api={[callFor('Group these events', zone, 'groups', query)]}
    >
      <Tabs value={query.by} onChange={(by) => show({ ...filter, by: choiceParam(by, keysOf(columns)) })}>
        <Tabs.List aria-label="Group by" className={classes.columns}>
          {keysOf(columns).map((column) => (
            <Tabs.Tab key={column} value={column}>
              {columns[column].many}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={query.by} className={classes.groups}>
          <Loaded query={groups} what="the groups">
            {({ by, total, groups: found }) => {
              const rest = total - found.reduce((sum, group) => sum + group.count, 0)
              if (total === 0) return <NoRows>There are no events to group.</NoRows>
              return (
                <>
                  <ul className={classes.list} aria-label={columns[by].many}>
                    {found.map((group) => (
                      <GroupLine key={group.value} view={view} by={by} group={group} total={total} />
                    ))}
                  </ul>
                  {(rest > 0 || found.length > FEW) && (
                    <Group justify="space-between" className={classes.rest}>
                      <Text size="sm" c="dimmed">
                        {rest > 0 && `Other groups have ${count(rest, 'event')}.`}
                      </Text>
                      <Anchor component="button" type="button" size="sm" onClick={toggle}>
                        {showsMany ? 'Show fewer groups' : 'Show more groups'}
                      </Anchor>
                    </Group>
                  )}
                </>
              )
            }}
          </Loaded>
        </Tabs.Panel>
      </Tabs>
    </Module>
  )
}

function nameOf(by: Column, { value, rule }: EventGroup) {
  if (value === '') return by === 'user_agent' ? 'No user agent' : by === 'rule_id' ? 'No rule' : 'Not known'
  if (by === 'rule_id') return nameOfRule(rule)
  return by === 'country' ? countryName(value) : by === 'asn' ? `AS${value}` : value
}

interface LineProps {
  view: View
  by: Column
  group: EventGroup
  total: number
}

function GroupLine({ view: { zone, filter, narrow }, by, group, total }: LineProps) {
  const { value, blocked, expression } = group
  const name = nameOf(by, group)
  const isVerbatim = name === value
  const description = isVerbatim ? `${columns[by].one} ${name.slice(0, NAME_LENGTH)}` : name
  return (
    <li className={classes.group}>
      <div className={classes.value}>{isVerbatim ? <VisitorText isBrief>{name}</VisitorText> : name}</div>
      <div className={classes.bar} aria-hidden>
        <span data-blocked style={{ width: `${(100 * blocked) / total}%` }} />
        <span style={{ width: `${(100 * (group.count - blocked)) / total}%` }} />
      </div>
      <div className={classes.aside}>
        <b>{count(group.count, 'event')}</b>, {number(blocked)} blocked
      </div>
      <Group gap="xs" justify="flex-end" wrap="nowrap">
        {(value !== '' || by === 'user_agent') && filter[by] !== value && (
          <RowButton verb="Filter" subject={`by ${name}`} onClick={() => narrow({ [by]: value })} />
        )}
        {expression && may(zone, 'waf:edit') && (
          <ButtonLink
            size="xs"
            variant="default"
            aria-label={`Draft a rule for ${name}`}
            to="/zones/$zoneId/firewall/custom-rules"
            params={{ zoneId: zone.id }}
            search={{ edit: NEW, expression, description }}
          >
            Draft a rule
          </ButtonLink>
        )}
      </Group>
    </li>
  )
}
