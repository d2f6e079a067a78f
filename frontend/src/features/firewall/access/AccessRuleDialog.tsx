import { NativeSelect, TextInput } from '@mantine/core'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import { useSave } from '@/features/changes/useSave'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { keysOf } from '@/ui/keys'
import { Notice } from '@/ui/Notice'
import { choiceParam } from '@/ui/search'

import type { Owner } from '../owner'
import { type AccessRule, addAccessRule, editAccessRule } from './queries'
import { configurationOf, modes, nameOfTarget } from './targets'

interface Props {
  owner: Owner
  /** Without one, a rule is added. */
  rule?: AccessRule
  onClose: () => void
}

export function AccessRuleDialog({ owner, rule, onClose }: Props) {
  const [value, setValue] = useState(rule?.configuration.value ?? '')
  const [mode, setMode] = useState(rule?.mode ?? 'block')
  const [notes, setNotes] = useState(rule?.notes ?? '')
  const configuration = configurationOf(value)
  const fields = { mode, notes, configuration }
  const save = useSave({
    ...owner.target,
    send: () => (rule ? editAccessRule(owner, rule.id, fields) : addAccessRule(owner, fields)),
    summary: (saved) => `${rule ? 'Changed' : 'Added'} the rule for ${nameOfTarget(saved.configuration)}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/configuration', '/notes'])
  const name = nameOfTarget(configuration)
  return (
    <FormDialog
      title={rule ? 'Edit an access rule' : 'Add an access rule'}
      action={rule ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        data-autofocus
        label="Visitors from"
        description={
          name === configuration.value
            ? 'An address, a range such as 192.0.2.0/24, an AS number such as AS64496, or a country code such as PT.'
            : name
        }
        value={value}
        error={errors.fields['/configuration']}
        onChange={(event) => setValue(event.currentTarget.value)}
      />
      <NativeSelect
        label="Action"
        data={keysOf(modes).map((each) => ({ value: each, label: modes[each].label }))}
        value={mode}
        onChange={(event) => setMode(choiceParam(event.currentTarget.value, keysOf(modes)) ?? mode)}
      />
      {mode === 'whitelist' && (
        <Notice tone="warning">These visitors will skip your custom rules, rate limits and managed rules.</Notice>
      )}
      <TextInput
        label="Notes"
        description="Optional. Events show them as the rule’s name."
        value={notes}
        error={errors.fields['/notes']}
        onChange={(event) => setNotes(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
