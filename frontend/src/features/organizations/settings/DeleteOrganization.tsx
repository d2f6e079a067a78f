import { Button, List } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import type { Organization } from '@/api/types'
import { useHoldsEverything } from '@/features/roles/queries'
import { Confirm } from '@/ui/Confirm'
import { number } from '@/ui/format'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { showFailure } from '@/ui/toasts'

import { accountPath } from '../queries'
import { useWrite } from '../useWrite'

const help = (
  <p>
    Move or export the sites that you want to keep first. Members keep their sign-ins and their other organizations.
    This organization’s name servers are never given to another.
  </p>
)

export function DeleteOrganization({ organization }: { organization: Organization }) {
  const { id, name } = organization
  const navigate = useNavigate()
  const mayDelete = useHoldsEverything(organization)
  // Asked at each click, since an earlier answer could understate the loss.
  const preview = useMutation({
    mutationFn: () => result(api.GET('/accounts/{account_id}/deletion', { params: accountPath(id) })),
    onError: showFailure('Could not find out what would be deleted'),
  })
  const remove = useWrite({
    send: () => result(api.DELETE('/accounts/{account_id}', { params: accountPath(id) })),
    summary: () => `Deleted ${name}`,
    onSaved: () => navigate({ to: '/organizations' }),
  })
  return (
    <Module
      title="Delete this organization"
      description="With all its sites, memberships and tokens. You will see what goes before it does."
      control={
        mayDelete === false ? (
          <Locked>Only a Super Administrator can delete it.</Locked>
        ) : (
          <Button variant="default" c="var(--bad)" loading={preview.isPending} onClick={() => preview.mutate()}>
            Delete
          </Button>
        )
      }
      help={help}
      api={[
        { title: 'See what would go', path: `/accounts/${id}/deletion` },
        { title: 'Delete the organization', method: 'DELETE', path: `/accounts/${id}` },
      ]}
    >
      {preview.data && (
        <Confirm
          title={`Delete ${name}?`}
          action="Delete organization"
          phrase={name}
          save={remove}
          onClose={preview.reset}
        >
          <div>The edges will stop answering for its sites at once. These go with it:</div>
          <List size="sm" withPadding>
            {preview.data.losses.map(({ kind, noun, count }) => (
              <List.Item key={kind}>
                {number(count)} {noun}
              </List.Item>
            ))}
          </List>
          <div>Its audit trail is kept.</div>
          {preview.data.obstacles.map((obstacle) => (
            <Notice key={obstacle} tone="warning">
              {obstacle}
            </Notice>
          ))}
        </Confirm>
      )}
    </Module>
  )
}
