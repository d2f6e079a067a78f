import { Group, TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { WholeNumber } from '@/features/firewall/rules/fields'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { StatusSelect } from '../StatusSelect'
import {
  blank,
  bodyOf,
  type Forwarding,
  forwardingOf,
  PAGE_RULE,
  PAGE_RULES,
  type PageRule,
  pageRulePath,
} from './queries'

interface Props {
  zone: Zone
  /** Absent for a new one. */
  rule?: PageRule
  onClose: () => void
}

export function PageRuleDialog({ zone, rule, onClose }: Props) {
  const [draft, setDraft] = useState(rule ? forwardingOf(rule) : blank)
  const change = (changes: Partial<Forwarding>) => setDraft({ ...draft, ...changes })
  const body = bodyOf(draft)
  const save = useSave({
    zone,
    send: () =>
      answer(
        rule
          ? api.PATCH(PAGE_RULE, { params: pageRulePath(zone.id, rule), body })
          : api.POST(PAGE_RULES, { params: { path: { zone_id: zone.id } }, body: { ...body, status: 'active' } }),
      ),
    summary: () => `${rule ? 'Saved' : 'Added'} the page rule for ${draft.pattern}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/targets', '/actions', '/priority'])
  return (
    <FormDialog
      title={rule ? 'Edit the page rule' : 'Add a page rule'}
      action="Save"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        data-autofocus
        label="If the address matches"
        description="A star stands for any text."
        placeholder={`${zone.ascii_name}/old/*`}
        value={draft.pattern}
        error={errors.fields['/targets']}
        onChange={(event) => change({ pattern: event.currentTarget.value })}
      />
      <TextInput
        {...verbatim}
        label="Forward to"
        description="$1 is what the first star stood for."
        placeholder="https://example.com/new/$1"
        value={draft.url}
        error={errors.fields['/actions']}
        onChange={(event) => change({ url: event.currentTarget.value })}
      />
      <Group align="flex-start">
        <StatusSelect value={draft.status_code} onChange={(code) => change({ status_code: code })} />
        <WholeNumber
          label="Priority"
          w="7rem"
          min={0}
          value={draft.priority}
          error={errors.fields['/priority']}
          onChange={(priority) => change({ priority })}
        />
      </Group>
    </FormDialog>
  )
}
