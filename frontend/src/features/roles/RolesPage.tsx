import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { Plus, Shapes } from 'lucide-react'

import { may } from '@/api/permissions'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Empty } from '@/ui/Empty'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { Rows } from '@/ui/Rows'

import { grantableQuery, rolesQuery } from './queries'
import { RoleDialog } from './RoleDialog'
import { RoleRow } from './RoleRow'

const customHelp = (
  <p>
    A role is a set of permissions. A change to one reaches its holders, and their API tokens, on their next request.
    Nobody can put into a role, or take from it, a permission that they do not hold.
  </p>
)

const builtInHelp = (
  <p>
    A member’s roles add up, and each can be limited to chosen sites. Only a Super Administrator can let others in, and
    every organization keeps at least one whose membership has no end.
  </p>
)

export function RolesPage() {
  const organization = useOrganization()
  const groups = useSuspenseQuery(grantableQuery).data
  const [isCreating, creating] = useDisclosure()
  const path = `/accounts/${organization.id}/roles`
  const json = { name: 'DNS reviewer', permission_keys: ['dns_records:read'] }
  return (
    <>
      <Module
        title="Custom roles"
        description="Built from single permissions, for a job that no built-in role fits."
        control={
          may(organization, 'member:edit') ? (
            <Button leftSection={<Plus size={16} />} onClick={creating.open}>
              Create a role
            </Button>
          ) : (
            <Locked>Your roles do not let you change roles.</Locked>
          )
        }
        help={customHelp}
        api={[
          { title: 'List permissions', path: '/user/tokens/permission_groups' },
          { title: 'Create a role', method: 'POST', path, json },
        ]}
      >
        {isCreating && <RoleDialog groups={groups} onClose={creating.close} />}
        <RoleList isBuiltIn={false} />
      </Module>
      <Module
        title="Built-in roles"
        description="The same in every organization."
        help={builtInHelp}
        api={[{ title: 'List roles', path }]}
      >
        <RoleList isBuiltIn />
      </Module>
    </>
  )
}

function RoleList({ isBuiltIn }: { isBuiltIn: boolean }) {
  const roles = useQuery(rolesQuery(useOrganization().id))
  const groups = useSuspenseQuery(grantableQuery).data
  return (
    <Loaded query={roles} what="roles">
      {(all) => {
        const shown = all.filter((role) => role.is_built_in === isBuiltIn)
        return shown.length === 0 ? (
          <Empty icon={Shapes} title="No custom roles yet">
            One could read DNS records without changing them, for example.
          </Empty>
        ) : (
          <Rows label="Roles">
            {shown.map((role) => (
              <RoleRow key={role.id} role={role} groups={groups} />
            ))}
          </Rows>
        )
      }}
    </Loaded>
  )
}
