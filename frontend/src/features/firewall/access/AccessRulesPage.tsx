import { Button, Group, NativeSelect } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { DoorOpen, Flag, MapPin, Network, Plus, SearchX, Waypoints } from 'lucide-react'
import { useState } from 'react'

import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { Empty } from '@/ui/Empty'
import { keysOf } from '@/ui/keys'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { choiceParam } from '@/ui/search'
import { SearchBox } from '@/ui/SearchBox'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { type Owner, useOwner } from '../owner'
import { AccessRuleDialog } from './AccessRuleDialog'
import { type AccessFilter, type AccessRule, accessRulesQuery, deleteAccessRule, RULES } from './queries'
import { modes, nameOfTarget } from './targets'

const icons = { ip: MapPin, ip6: MapPin, ip_range: Network, asn: Waypoints, country: Flag }

const help = (
  <>
    <p>
      They apply before custom rules. Of those that match a visitor, a site’s and its organization’s together, Allow
      wins over Block, and that over a challenge. An allowed visitor skips the rest of the firewall, managed rules and
      rate limits too.
    </p>
    <p>
      A range is /16 or /24 in IPv4, and /32, /48 or /64 in IPv6. For other sizes, use a list in a custom rule.
      Countries and AS numbers match only if the operator has given the edges a database of them.
    </p>
  </>
)

export function AccessRulesPage() {
  const owner = useOwner()
  const { mayEdit } = owner
  const { search, page, params, narrow, turnTo } = useListing()
  const filter: AccessFilter = { search, page, mode: choiceParam(params.mode, keysOf(modes)) }
  const [editing, setEditing] = useState<{ rule?: AccessRule }>()
  const rules = useQuery(accessRulesQuery(owner, filter))
  const isFiltered = !!(filter.search ?? filter.mode)
  const path = owner.path + RULES
  const json = { mode: 'block', configuration: { target: 'ip', value: '192.0.2.7' }, notes: 'A scanner' }
  return (
    <Module
      title="IP access rules"
      description={`Block, challenge or allow an address, a network or a country on ${
        owner.zone ? 'this site. The organization’s access rules hold here too.' : 'all this organization’s sites.'
      }`}
      control={
        mayEdit ? (
          <Button leftSection={<Plus size={16} />} onClick={() => setEditing({})}>
            Add an access rule
          </Button>
        ) : (
          <Locked>Your roles do not let you change this.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List these rules', path, query: { ...filter } },
        { title: 'Add one', method: 'POST', path, json },
      ]}
    >
      {(isFiltered || !!rules.data?.result_info.total_count || rules.isPlaceholderData) && (
        <ModuleBody>
          <Group gap="xs">
            <SearchBox
              label="Search values and notes"
              value={filter.search}
              onChange={(text) => narrow({ search: text })}
            />
            <NativeSelect
              aria-label="Filter by action"
              data={[
                { value: '', label: 'Any action' },
                ...keysOf(modes).map((value) => ({ value, label: modes[value].label })),
              ]}
              value={filter.mode ?? ''}
              onChange={({ currentTarget: { value } }) => narrow({ mode: choiceParam(value, keysOf(modes)) })}
            />
          </Group>
        </ModuleBody>
      )}
      <PagedRows
        query={rules}
        noun="access rule"
        onPage={turnTo}
        row={(rule) => <RuleRow owner={owner} rule={rule} onEdit={mayEdit ? () => setEditing({ rule }) : undefined} />}
        empty={
          isFiltered ? (
            <Empty icon={SearchX} title="No access rule matches">
              The search looks at the text of values and notes, so an address does not find the range that holds it.
            </Empty>
          ) : (
            <Empty icon={DoorOpen} title="No access rules yet">
              One is the quickest way to ban an address, or to let your office through.
            </Empty>
          )
        }
      />
      {editing && <AccessRuleDialog owner={owner} rule={editing.rule} onClose={() => setEditing(undefined)} />}
    </Module>
  )
}

function RuleRow({ owner, rule, onEdit }: { owner: Owner; rule: AccessRule; onEdit?: () => void }) {
  const { configuration, mode, notes } = rule
  const name = nameOfTarget(configuration)
  const subject = `the rule for ${name}`
  const Icon = icons[configuration.target]
  return (
    <Row
      icon={<Icon size={17} />}
      title={name}
      detail={
        <>
          {notes && (
            <>
              <bdi>{notes}</bdi> ·{' '}
            </>
          )}
          Added <TimeAgo time={rule.created_on} />
        </>
      }
      aside={
        <Group gap="xs">
          <Status {...modes[mode]} />
          {onEdit && (
            <>
              <RowButton verb="Edit" subject={subject} onClick={onEdit} />
              <ConfirmedButton
                {...owner.target}
                verb="Delete"
                subject={subject}
                send={() => deleteAccessRule(owner, rule.id)}
              >
                Visitors from there will be judged by the other rules, like everyone else.
              </ConfirmedButton>
            </>
          )}
        </Group>
      }
    />
  )
}
