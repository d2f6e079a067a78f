import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useNavigate } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import { useWrite } from '@/features/organizations/useWrite'
import { anchorOf } from '@/ui/anchors'
import { Confirm } from '@/ui/Confirm'
import { Module } from '@/ui/Module'

import { type Edge, edgePath } from './queries'

const help = (
  <p>
    Revoke an edge that is retired, lost or broken into. To retire one gently, drain it first and wait until its traffic
    has gone. The name can be used again, with a new token and a new key.
  </p>
)

export function RevokeEdge({ edge }: { edge: Edge }) {
  const [isAsking, confirmation] = useDisclosure()
  const navigate = useNavigate()
  const revoke = useWrite({
    send: () => result(api.POST('/operator/edges/{edge_id}/revoke', { params: edgePath(edge.id) })),
    summary: () => `Revoked ${edge.name}`,
    onSaved: () => navigate({ to: '/operator/edges', hash: anchorOf('Revoked') }),
  })
  return (
    <Module
      title="Revoke this edge"
      description="Shuts it out at once, and for good."
      control={
        <Button variant="default" c="var(--bad)" onClick={confirmation.open}>
          Revoke
        </Button>
      }
      help={help}
      api={[{ title: 'Revoke it', method: 'POST', path: `/operator/edges/${edge.id}/revoke` }]}
    >
      {isAsking && (
        <Confirm
          title={`Revoke ${edge.name}?`}
          action="Revoke"
          phrase={edge.name}
          save={revoke}
          onClose={confirmation.close}
        >
          It leaves all answers, is sent nothing more, and cannot join again with its key. You will see what it held.
        </Confirm>
      )}
    </Module>
  )
}
