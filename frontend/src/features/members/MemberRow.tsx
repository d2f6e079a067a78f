import { Group, Text } from '@mantine/core'
import { useSuspenseQuery } from '@tanstack/react-query'
import { LifeBuoy, Mail, UserRound } from 'lucide-react'

import { may } from '@/api/permissions'
import type { Member, Zone } from '@/api/types'
import { type Factor, factorOf, meets } from '@/features/organizations/factors'
import { useUser } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { lacking, someOf } from '@/features/roles/granting'
import { grantableQuery } from '@/features/roles/queries'
import { count, day, list } from '@/ui/format'
import { Locked } from '@/ui/Locked'
import { Row } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'

import { MemberActions } from './MemberActions'
import { useKnownZones } from './queries'

const ZONES_NAMED = 2

const factorLooks: Record<Factor, StatusLook> = {
  password: { tone: 'neutral', label: 'No second factor' },
  code: { tone: 'good', label: 'Authenticator app' },
  key: { tone: 'good', label: 'Security key' },
}

function lookOf(member: Member, required: Factor): StatusLook {
  if (member.has_ended) return { tone: 'neutral', label: 'Ended' }
  if (member.invitation_has_expired) return { tone: 'warning', label: 'Invitation expired' }
  if (member.status === 'pending') return { tone: 'info', label: 'Invited' }
  const factor = factorOf(member.user)
  if (meets(factor, required)) return factorLooks[factor]
  return { tone: 'bad', label: `Barred: no ${required === 'key' ? 'security key' : 'second factor'}` }
}

function describeRole({ name, zones }: Member['roles'][number], known?: Map<string, Zone>) {
  if (!zones) return name
  const names = zones.flatMap((id) => known?.get(id)?.ascii_name ?? [])
  const isNamed = names.length === zones.length && names.length <= ZONES_NAMED
  return `${name} on ${isNamed ? list(names.sort()) : count(zones.length, 'site')}`
}

function limitsOf({ ends_on, ends_after_days_unused, api_access_enabled, last_used_on, ...member }: Member) {
  const on = (time: string) => day(new Date(time))
  return [
    last_used_on && `Last active ${on(last_used_on)}`,
    member.invitation_expires_on && `Link valid until ${on(member.invitation_expires_on)}`,
    ends_on && `Access until ${on(ends_on)}`,
    ends_after_days_unused && `Ends after ${count(ends_after_days_unused, 'day')} unused`,
    !api_access_enabled && 'No API access',
  ].filter(Boolean)
}

export function MemberRow({ member, required }: { member: Member; required: Factor }) {
  const organization = useOrganization()
  const groups = useSuspenseQuery(grantableQuery).data
  const isOwn = useUser().id === member.user.id
  const zoneIds = member.roles.flatMap(({ zones }) => zones ?? [])
  const known = useKnownZones(organization.id, zoneIds, ZONES_NAMED)
  const missing = new Set(
    member.roles.flatMap((role) =>
      lacking(
        role,
        groups,
        organization,
        role.zones?.map((id) => known?.get(id)),
      ),
    ),
  )
  const mayEdit = may(organization, 'member:edit')
  const name = [member.user.first_name, member.user.last_name].filter(Boolean).join(' ')
  const Icon = member.is_operator_visit ? LifeBuoy : member.status === 'pending' ? Mail : UserRound
  return (
    <Row
      icon={<Icon size={17} />}
      title={
        <Group gap="2px 10px">
          <span>
            {member.email}{' '}
            <Text span size="sm" c="dimmed">
              <bdi>{name}</bdi> {isOwn && '(you)'}
            </Text>
          </span>
          {member.is_operator_visit && <Status tone="warning" label="Operator’s visit" />}
          <Status {...lookOf(member, required)} />
        </Group>
      }
      detail={
        <>
          <Text size="sm" c="var(--mantine-color-text)" mt={2}>
            {member.roles.map((role) => describeRole(role, known)).join(' · ')}
          </Text>
          {limitsOf(member).join(' · ')}
          {mayEdit && known && missing.size > 0 && (
            <Locked>You cannot change this member, since you lack {someOf([...missing])}.</Locked>
          )}
        </>
      }
      aside={mayEdit && missing.size === 0 && <MemberActions member={member} />}
    />
  )
}
