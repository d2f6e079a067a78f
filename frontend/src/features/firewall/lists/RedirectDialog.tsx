import { Checkbox, TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { useSave } from '@/features/changes/useSave'
import { StatusSelect } from '@/features/traffic/StatusSelect'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { keysOf } from '@/ui/keys'

import type { ListItem, Redirect } from './kinds'
import type { ListDialogProps } from './listDialogs'
import { ITEMS, listPath } from './queries'

const blank: Redirect = { source_url: '', target_url: '', preserve_path_suffix: true }
const switches = {
  include_subdomains: 'Also for subdomains',
  subpath_matching: 'Also for the paths below it',
  preserve_path_suffix: 'Add the rest of the path to the target',
  preserve_query_string: 'Keep the request’s query string',
}

/** Without an item, it adds one. */
export function RedirectDialog({ organization, list, item, onClose }: ListDialogProps & { item?: ListItem }) {
  const [redirect, setRedirect] = useState(item?.redirect ?? blank)
  const change = (changes: Partial<Redirect>) => setRedirect({ ...redirect, ...changes })
  const body = [{ redirect, comment: item?.comment }]
  const save = useSave({
    organization,
    send: () => answer(api.POST(ITEMS, { params: listPath(organization.id, list.id), body })),
    summary: () => `Saved the redirect of ${redirect.source_url}`,
    onSaved: onClose,
  })
  return (
    <FormDialog
      title={item ? 'Edit the redirect' : `Add a redirect to ${list.name}`}
      action="Save"
      save={save}
      problem={save.error?.message.replace(/^Item 1: /, '')}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        data-autofocus
        label="Source"
        description={item ? 'For another source, add another redirect.' : 'Without a scheme, it stands for both.'}
        placeholder="example.com/about"
        readOnly={!!item}
        value={redirect.source_url}
        onChange={(event) => change({ source_url: event.currentTarget.value })}
      />
      <TextInput
        {...verbatim}
        label="Target"
        placeholder="https://example.com/team"
        value={redirect.target_url}
        onChange={(event) => change({ target_url: event.currentTarget.value })}
      />
      <StatusSelect value={redirect.status_code} without={303} onChange={(code) => change({ status_code: code })} />
      {keysOf(switches).map((name) => (
        <Checkbox
          key={name}
          label={switches[name]}
          disabled={name === 'preserve_path_suffix' && !redirect.subpath_matching}
          checked={redirect[name] ?? false}
          onChange={(event) => change({ [name]: event.currentTarget.checked })}
        />
      ))}
    </FormDialog>
  )
}
