import { Button, Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import { KeyRound } from 'lucide-react'

import { api, result } from '@/api/client'
import type { Token } from '@/api/types'
import { Confirm } from '@/ui/Confirm'
import { day } from '@/ui/format'
import { Row } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

const looks: Record<Token['status'], StatusLook> = {
  active: { tone: 'good', label: 'Active' },
  disabled: { tone: 'neutral', label: 'Disabled' },
  expired: { tone: 'warning', label: 'Expired' },
}

export function TokenRow({ token }: { token: Token }) {
  const client = useQueryClient()
  const [isConfirming, confirmation] = useDisclosure()
  const revoke = useMutation({
    mutationFn: () => result(api.DELETE('/user/tokens/{token_id}', { params: { path: { token_id: token.id } } })),
    onSuccess: () => client.invalidateQueries({ queryKey: ['tokens'] }),
  })
  const allowed = token.policies.flatMap((policy) => (policy.effect === 'allow' ? policy.permission_groups : []))
  return (
    <Row
      icon={<KeyRound size={17} />}
      title={token.name}
      detail={
        <>
          <div>{[...new Set(allowed.map(({ name }) => name))].join(', ')}</div>
          {token.last_used_on ? (
            <>
              Last used <TimeAgo time={token.last_used_on} />
            </>
          ) : (
            'Never used'
          )}
          {token.expires_on && ` · valid until ${day(new Date(token.expires_on))}`}
        </>
      }
      aside={
        <Group gap="sm">
          <Status {...looks[token.status]} />
          <Button size="xs" variant="default" aria-label={`Revoke ${token.name}`} onClick={confirmation.open}>
            Revoke
          </Button>
          {isConfirming && (
            <Confirm title={`Revoke ${token.name}?`} action="Revoke token" save={revoke} onClose={confirmation.close}>
              Whatever uses this token will be refused from its next request on.
            </Confirm>
          )}
        </Group>
      }
    />
  )
}
