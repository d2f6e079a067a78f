import { Button, Group, Modal, Stack } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Check, Minus, Shapes, ShieldCheck } from 'lucide-react'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { Role } from '@/api/types'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { Locked } from '@/ui/Locked'
import { Row } from '@/ui/Rows'
import { showFailure } from '@/ui/toasts'

import { areasOf, type Grantable } from './areas'
import { lacking, someOf } from './granting'
import { PermissionTable } from './PermissionTable'
import { readRole, rolePath } from './queries'
import { RoleDialog } from './RoleDialog'

interface Props {
  role: Role
  groups: Grantable[]
}

export function RoleRow({ role, groups }: Props) {
  const organization = useOrganization()
  const isManaged = !role.is_built_in && may(organization, 'member:edit')
  const missing = isManaged ? lacking(role, groups, organization) : []
  return (
    <Row
      icon={role.is_built_in ? <ShieldCheck size={17} /> : <Shapes size={17} />}
      title={role.name}
      detail={
        <>
          {role.description}
          {missing.length > 0 && <Locked>You cannot change it, since you lack {someOf(missing)}.</Locked>}
        </>
      }
      aside={
        <Group gap="xs">
          <Permissions role={role} groups={groups} />
          {isManaged && missing.length === 0 && <Actions role={role} groups={groups} />}
        </Group>
      }
    />
  )
}

function Permissions({ role, groups }: Props) {
  const [isOpen, dialog] = useDisclosure()
  return (
    <>
      <Button size="xs" variant="default" aria-label={`Permissions of ${role.name}`} onClick={dialog.open}>
        Permissions
      </Button>
      <Modal opened={isOpen} size="46rem" title={role.name} onClose={dialog.close}>
        <Stack fz="sm" style={{ overflowWrap: 'anywhere' }}>
          {role.description}
          <PermissionTable
            areas={areasOf(groups)}
            cell={(key) =>
              role.permission_keys.includes(key) ? (
                <Check role="img" aria-label="Yes" size={18} color="var(--good)" />
              ) : (
                <Minus role="img" aria-label="No" size={14} color="var(--mantine-color-dimmed)" />
              )
            }
          />
        </Stack>
      </Modal>
    </>
  )
}

function Actions({ role, groups }: Props) {
  const accountId = useOrganization().id
  const [isDeleting, deleting] = useDisclosure()
  const editing = useMutation({
    mutationFn: () => readRole(accountId, role.id),
    onError: showFailure(`Could not open ${role.name}`),
  })
  const remove = useWrite({
    send: () => result(api.DELETE('/accounts/{account_id}/roles/{role_id}', { params: rolePath(accountId, role.id) })),
    summary: () => `Deleted the role ${role.name}`,
  })
  return (
    <>
      <Button size="xs" variant="default" aria-label={`Edit ${role.name}`} onClick={() => editing.mutate()}>
        Edit
      </Button>
      <Button size="xs" variant="default" c="var(--bad)" aria-label={`Delete ${role.name}`} onClick={deleting.open}>
        Delete
      </Button>
      {editing.data && <RoleDialog groups={groups} version={editing.data} onClose={editing.reset} />}
      {isDeleting && (
        <Confirm title={`Delete ${role.name}?`} action="Delete role" save={remove} onClose={deleting.close}>
          A role can be deleted once no member or invitation has it.
        </Confirm>
      )}
    </>
  )
}
