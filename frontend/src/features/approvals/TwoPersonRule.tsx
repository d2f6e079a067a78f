import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Globe, KeyRound, UserRoundCheck } from 'lucide-react'

import { may } from '@/api/permissions'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { NoRows, Row, Rows } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'

import { type Rule, ruleQuery } from './queries'
import { RuleDialog } from './RuleDialog'

const help = (
  <>
    <p>
      Every change to these sites takes two approvers: its author and one more, or two more if its author is no
      approver. So do changes to the organization’s rules, and to the lists and pools that these sites use.
    </p>
    <p>
      One person can add a site or end an exemption. Anything else about the rule needs approval too. If fewer than two
      approvers are left, only the operator can lift it.
    </p>
  </>
)

export function TwoPersonRule() {
  const organization = useOrganization()
  const query = useQuery(ruleQuery(organization.id))
  const [isEditing, editing] = useDisclosure()
  const control = may(organization, 'organization:edit') && query.data && (
    <Button variant="default" onClick={editing.open}>
      {query.data.result.zones.length > 0 ? 'Edit the rule' : 'Set up the rule'}
    </Button>
  )
  return (
    <Module
      title="Two-person rule"
      description="Nobody can change these sites alone, not even a Super Administrator."
      control={control}
      help={help}
      api={[{ title: 'Read the rule', path: `/accounts/${organization.id}/two_person_rule` }]}
    >
      <Loaded query={query} what="the rule">
        {({ result: rule, etag }) => (
          <>
            {rule.zones.length > 0 ? <Parts rule={rule} /> : <NoRows>No site is under the rule.</NoRows>}
            {isEditing && <RuleDialog rule={rule} etag={etag} onClose={editing.close} />}
          </>
        )}
      </Loaded>
    </Module>
  )
}

function lookOf({ is_member, has_security_key }: Rule['approvers'][number]): StatusLook {
  if (!is_member) return { tone: 'bad', label: 'No longer a member' }
  return has_security_key ? { tone: 'good', label: 'Approver' } : { tone: 'warning', label: 'Has no security key' }
}

function Parts({ rule: { zones, approvers, exempt_tokens } }: { rule: Rule }) {
  return (
    <Rows label="The rule’s sites, approvers and exempt tokens">
      {zones.map(({ id, name }) => (
        <Row key={id} icon={<Globe size={17} />} title={name} aside={<Status tone="good" label="Under the rule" />} />
      ))}
      {approvers.map((approver) => (
        <Row
          key={approver.id}
          icon={<UserRoundCheck size={17} />}
          title={approver.email}
          aside={<Status {...lookOf(approver)} />}
        />
      ))}
      {exempt_tokens.map(({ id, name, reach, has_lapsed }) => (
        <Row
          key={id}
          icon={<KeyRound size={17} />}
          title={name}
          detail={has_lapsed ? 'It was edited, rolled or deleted. Take it out, and exempt it anew.' : `For ${reach}`}
          aside={<Status tone={has_lapsed ? 'warning' : 'info'} label={has_lapsed ? 'No longer exempt' : 'Exempt'} />}
        />
      ))}
    </Rows>
  )
}
