import { NativeSelect } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import { formErrors } from '@/api/errors'
import { listsQuery } from '@/features/firewall/lists/queries'
import type { FieldsProps } from '@/features/firewall/rules/guest'
import { useOrganization } from '@/features/organizations/useOrganization'

import { Sections } from '../Sections'

const FROM_LIST = '/action_parameters/from_list'

export function BulkFields(props: FieldsProps) {
  const { draft, refusal, onChange } = props
  const lists = useQuery(listsQuery(useOrganization().id)).data
  const names = lists?.filter(({ kind }) => kind === 'redirect').map(({ name }) => name)
  const { name = '', key = 'http.request.full_uri' } = draft.parameters.redirect?.from_list ?? {}
  const errors = formErrors(refusal, ['/expression', FROM_LIST])
  const choose = (chosen: string) =>
    onChange({
      parameters: { redirect: { from_list: { name: chosen, key } } },
      // Other tools name the list in the expression too.
      ...(draft.expression === `${key} in $${name}` && { expression: `${key} in $${chosen}` }),
    })
  return (
    <Sections {...props} errors={errors}>
      <NativeSelect
        label="Look the address up in"
        description={names?.length === 0 ? 'Create a list of redirects first.' : undefined}
        required
        withAsterisk={false}
        data={[{ value: '', label: 'Choose a list', disabled: true }, ...(names ?? (name ? [name] : []))]}
        value={name}
        error={errors.fields[FROM_LIST]}
        onChange={(event) => choose(event.currentTarget.value)}
      />
    </Sections>
  )
}
