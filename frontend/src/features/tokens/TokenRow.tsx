import { Group } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { KeyRound } from 'lucide-react'
import { useState } from 'react'

import type { Token } from '@/api/types'
import { day, some } from '@/ui/format'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { showFailure } from '@/ui/toasts'

import { placesOf } from './draft'
import { usePlaceNames } from './places'
import type { Owner } from './queries'
import { Revoke, Roll } from './Secret'
import { TokenDialog } from './TokenDialog'

const NAMED = 3

const looks: Record<Token['status'], StatusLook> = {
  active: { tone: 'good', label: 'Active' },
  disabled: { tone: 'neutral', label: 'Disabled' },
  expired: { tone: 'warning', label: 'Expired' },
}

export function LastUse({ time }: { time: string | null }) {
  return time ? (
    <>
      Last used <TimeAgo time={time} />
    </>
  ) : (
    'Never used'
  )
}

export function TokenRow({ owner, token, mayEdit }: { owner: Owner; token: Token; mayEdit: boolean }) {
  const [now] = useState(() => new Date())
  const start = token.not_before && new Date(token.not_before)
  const isEarly = token.status === 'active' && start && start > now
  return (
    <Row
      icon={<KeyRound size={17} />}
      title={token.name}
      detail={
        <>
          <Reach token={token} accountId={owner.accountId} />
          <LastUse time={token.last_used_on} />
          {token.expires_on && ` · valid until ${day(new Date(token.expires_on))}`}
        </>
      }
      aside={
        <Group gap="xs">
          {isEarly ? <Status tone="info" label={`Starts ${day(start)}`} /> : <Status {...looks[token.status]} />}
          {mayEdit && <Actions owner={owner} token={token} />}
        </Group>
      }
    />
  )
}

function Reach({ token, accountId }: { token: Token; accountId?: string }) {
  const policies = token.policies.slice(0, NAMED).map((policy) => ({ ...policy, places: placesOf(policy.resources) }))
  const nameOf = usePlaceNames(
    policies.flatMap(({ places }) => places.slice(0, NAMED)),
    accountId,
  )
  const { in: from = [], not_in: notFrom = [] } = token.condition.request_ip ?? {}
  const records = token.record_limits.map(
    ({ name, types }) => `${types.includes('*') ? 'records' : types.join('/')} at ${name}`,
  )
  const limits = [
    records.length > 0 && `Only ${some(records)}`,
    from.length > 0 && `Only from ${some(from)}`,
    notFrom.length > 0 && `Never from ${some(notFrom)}`,
  ]
  return (
    <>
      {policies.map(({ id, effect, permission_groups, places }) => (
        <div key={id}>
          {effect === 'deny' && 'Denied: '}
          {some(permission_groups.map(({ name }) => name))} · {some(places.map(nameOf))}
        </div>
      ))}
      {token.policies.length > NAMED && <div>{token.policies.length} policies in all</div>}
      <div>{limits.filter(Boolean).join(' · ')}</div>
    </>
  )
}

function Actions({ owner, token: { id, name } }: { owner: Owner; token: Token }) {
  const calls = owner.one(id)
  const [dialog, open] = useState<'roll' | 'revoke'>()
  const close = () => open(undefined)
  const editing = useMutation({ mutationFn: calls.read, onError: showFailure(`Could not open ${name}`) })
  return (
    <Group gap="xs" wrap="nowrap">
      <RowButton verb="Edit" subject={name} onClick={() => editing.mutate()} />
      <RowButton verb="Roll" subject={name} onClick={() => open('roll')} />
      <RowButton isDestructive verb="Revoke" subject={name} onClick={() => open('revoke')} />
      {editing.data && <TokenDialog owner={owner} version={editing.data} onClose={editing.reset} />}
      {dialog === 'roll' && <Roll name={name} send={calls.roll} onClose={close} />}
      {dialog === 'revoke' && <Revoke name={name} noun="token" send={calls.revoke} onClose={close} />}
    </Group>
  )
}
