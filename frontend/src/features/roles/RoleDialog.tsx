import { Checkbox, Input, TextInput } from '@mantine/core'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { ApiError, formErrors } from '@/api/errors'
import { may, type Permission } from '@/api/permissions'
import type { Role } from '@/api/types'
import { accountPath } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { FormDialog } from '@/ui/FormDialog'
import { Locked } from '@/ui/Locked'

import { areasOf, type Grantable, impliedBy } from './areas'
import { PermissionTable } from './PermissionTable'
import { rolePath } from './queries'

interface Props {
  groups: Grantable[]
  /** Without one, the dialog creates a role. */
  version?: { result: Role; etag?: string }
  onClose: () => void
}

export function RoleDialog({ groups, version, onClose }: Props) {
  const organization = useOrganization()
  const role = version?.result
  const keys = groups.map(({ key }) => key)
  const areas = areasOf(groups)
  const [name, setName] = useState(role?.name ?? '')
  const [description, setDescription] = useState(role?.description ?? '')
  const [chosen, setChosen] = useState(keys.filter((key) => role?.permission_keys.includes(key)))
  const implied = impliedBy(chosen, areas)
  const body = { name, description, permission_keys: chosen }
  const save = useWrite({
    send: async () => {
      if (chosen.length === 0) {
        throw new ApiError(0, [{ message: 'Choose at least one permission.', pointer: '/permission_keys' }])
      }
      if (!role) return result(api.POST('/accounts/{account_id}/roles', { params: accountPath(organization.id), body }))
      const request = { params: rolePath(organization.id, role.id), headers: { 'If-Match': version.etag }, body }
      return result(api.PUT('/accounts/{account_id}/roles/{role_id}', request))
    },
    summary: (saved) => `${role ? 'Saved' : 'Created'} the role ${saved.name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/name', '/description', '/permission_keys'])
  const toggle = (key: Permission) =>
    setChosen(chosen.includes(key) ? chosen.filter((other) => other !== key) : [...chosen, key])
  return (
    <FormDialog
      title={role ? `Edit ${role.name}` : 'Create a role'}
      action={role ? 'Save role' : 'Create role'}
      size="46rem"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        data-autofocus
        required
        withAsterisk={false}
        value={name}
        error={errors.fields['/name']}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <TextInput
        label="Description"
        placeholder="Optional: who it is for"
        maxLength={500}
        value={description}
        error={errors.fields['/description']}
        onChange={(event) => setDescription(event.currentTarget.value)}
      />
      <Input.Wrapper
        error={errors.fields['/permission_keys']}
        description={`Who may change a thing also sees it.${role ? ' Its holders are affected at once.' : ''}`}
        styles={{ description: { marginTop: 10 }, error: { marginTop: 10 } }}
      >
        <PermissionTable
          areas={areas}
          cell={(key, label) => (
            <Checkbox
              aria-label={label}
              checked={chosen.includes(key) || implied.includes(key)}
              disabled={implied.includes(key) || !may(organization, key)}
              onChange={() => toggle(key)}
            />
          )}
        />
      </Input.Wrapper>
      {keys.some((key) => !may(organization, key)) && (
        <Locked>You can choose only permissions that you hold on the whole organization yourself.</Locked>
      )}
    </FormDialog>
  )
}
