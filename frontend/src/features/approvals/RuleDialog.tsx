import { MultiSelect, type MultiSelectProps } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { may } from '@/api/permissions'
import { everyMemberQuery, zoneChoicesQuery } from '@/features/members/queries'
import { accountPath, LARGEST_PAGE } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'

import type { Rule } from './queries'

interface Named {
  id: string
  name: string
}

export function RuleDialog(props: { rule: Rule; etag?: string; onClose: () => void }) {
  // As it was when the dialog opened, so that a save cannot undo what its user never saw.
  const [{ rule, etag }] = useState(props)
  const organization = useOrganization()
  const params = accountPath(organization.id)
  const [zones, setZones] = useState<Named[]>(rule.zones)
  const [approvers, setApprovers] = useState<Named[]>(rule.approvers.map(({ id, email }) => ({ id, name: email })))
  const [tokens, setTokens] = useState<Named[]>(rule.exempt_tokens)
  const [typed, setTyped] = useState('')
  const [search] = useDebouncedValue(typed.trim(), SEARCH_DELAY_MS)
  const sites = useQuery(zoneChoicesQuery(organization.id, search || undefined)).data?.result ?? []
  const members = useQuery(everyMemberQuery(organization.id)).data ?? []
  const ownTokens = useQuery({
    queryKey: ['tokens', 'to exempt', organization.id],
    queryFn: async () => {
      const query = { per_page: LARGEST_PAGE }
      const own = await result(api.GET('/user/tokens', { params: { query } }))
      if (!may(organization, 'organization_tokens:read')) return own
      return [...(await result(api.GET('/accounts/{account_id}/tokens', { params: { ...params, query } }))), ...own]
    },
  })
  const ids = (chosen: Named[]) => chosen.map(({ id }) => id)
  const save = useWrite({
    send: () => {
      const body = { zones: ids(zones), approvers: ids(approvers), exempt_tokens: ids(tokens) }
      const headers = { 'If-Match': etag }
      return result(api.PATCH('/accounts/{account_id}/two_person_rule', { params, body, headers }))
    },
    summary: () => 'Saved the two-person rule',
    onSaved: props.onClose,
  })
  const { fields, rest } = formErrors(save.error, ['/zones', '/approvers', '/exempt_tokens'])
  return (
    <FormDialog
      title="Two-person rule"
      action="Save"
      size="lg"
      save={save}
      problem={rest}
      onSubmit={() => save.mutate()}
      onClose={props.onClose}
    >
      <Picker
        label="Sites"
        description="Once saved, it takes two people to take a site out again."
        offered={sites}
        chosen={zones}
        error={fields['/zones']}
        onChoose={setZones}
        searchValue={typed}
        onSearchChange={setTyped}
      />
      <Picker
        label="Approvers"
        description="At least two, each a different person with a security key. A third covers for holidays."
        offered={members.map(({ id, email }) => ({ id, name: email }))}
        chosen={approvers}
        error={fields['/approvers']}
        onChoose={setApprovers}
      />
      <Picker
        label="Exempt tokens"
        description="Only tokens that are limited to some DNS records, such as an ACME client’s, or to purging."
        offered={ownTokens.data ?? []}
        chosen={tokens}
        error={fields['/exempt_tokens']}
        onChoose={setTokens}
      />
    </FormDialog>
  )
}

interface PickerProps extends Pick<
  MultiSelectProps,
  'label' | 'description' | 'error' | 'searchValue' | 'onSearchChange'
> {
  offered: Named[]
  chosen: Named[]
  onChoose: (chosen: Named[]) => void
}

function Picker({ offered, chosen, onChoose, ...select }: PickerProps) {
  const names = new Map([...chosen, ...offered].map(({ id, name }) => [id, name]))
  return (
    <MultiSelect
      {...verbatim}
      {...select}
      searchable
      hidePickedOptions
      limit={50}
      placeholder={names.size === 0 ? 'None to choose from' : undefined}
      comboboxProps={{ withinPortal: false, floatingStrategy: 'fixed' }}
      data={[...names].map(([value, label]) => ({ value, label }))}
      value={chosen.map(({ id }) => id)}
      onChange={(ids) => onChoose(ids.map((id) => ({ id, name: names.get(id) ?? id })))}
    />
  )
}
