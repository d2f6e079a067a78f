import {
  Button,
  Checkbox,
  Group,
  Input,
  NativeSelect,
  Switch,
  TagsInput,
  Text,
  Textarea,
  TextInput,
} from '@mantine/core'
import { type ReactNode, useState } from 'react'

import { formErrors } from '@/api/errors'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { Notice } from '@/ui/Notice'

import { canFlatten, type Draft, FLATTEN, isProxied, ORIGIN_PORT, shownPointers, valueOf, withType } from './draft'
import classes from './RecordForm.module.css'
import { type Field, isProxiable, recordType, typeNames } from './recordTypes'
import { AUTOMATIC_TTL, ttlChoices } from './ttl'

interface Props {
  label: string
  initial: Draft
  save: { mutate: (draft: Draft) => void; reset: () => void; isPending: boolean; error: Error | null }
  /** Offered beside an error that no field can put right. */
  remedy?: ReactNode
  extraAction?: ReactNode
  onCancel: () => void
}

export function RecordForm({ label, initial, save, remedy, extraAction, onCancel }: Props) {
  const [draft, setDraft] = useState(initial)
  const change = (part: Partial<Draft>) => setDraft({ ...draft, ...part })
  const { purpose, exampleName = 'www', fields } = recordType(draft.type)
  const errors = formErrors(save.error, shownPointers(draft))
  return (
    <Form
      aria-label={label}
      className={classes.form}
      busy={save.isPending}
      refusal={save.error}
      onSubmit={() => save.mutate(draft)}
    >
      <Text size="sm" c="dimmed">
        {purpose}
      </Text>
      <div className={classes.fields}>
        <NativeSelect
          className={classes.narrow}
          label="Type"
          data={[...new Set([...typeNames, initial.type])]}
          value={draft.type}
          error={errors.fields['/type']}
          onChange={(event) => {
            setDraft(withType(draft, event.currentTarget.value))
            save.reset()
          }}
        />
        <TextInput
          {...verbatim}
          autoFocus
          className={classes.wide}
          label="Name"
          placeholder={exampleName}
          description="Use @ for the domain itself."
          value={draft.name}
          error={errors.fields['/name']}
          onChange={(event) => change({ name: event.currentTarget.value })}
        />
        {fields.map((field) => (
          <ValueInput
            key={field.pointer}
            field={field}
            value={valueOf(draft, field)}
            error={errors.fields[field.pointer]}
            onChange={(value) => change({ values: { ...draft.values, [field.pointer]: value } })}
          />
        ))}
        {isProxiable(draft.type) && (
          <Input.Wrapper className={classes.narrow} label="Proxy" labelElement="div">
            <Switch
              className={classes.switch}
              label="Proxied"
              checked={draft.proxied}
              error={errors.fields['/proxied']}
              onChange={(event) => change({ proxied: event.currentTarget.checked })}
            />
          </Input.Wrapper>
        )}
        {isProxied(draft) && (
          <TextInput
            {...verbatim}
            className={classes.narrow}
            label="Origin port"
            placeholder="80"
            inputMode="numeric"
            value={draft.originPort}
            error={errors.fields[ORIGIN_PORT]}
            onChange={(event) => change({ originPort: event.currentTarget.value })}
          />
        )}
      </div>
      <div className={classes.fields}>
        <NativeSelect
          className={classes.narrow}
          label="TTL"
          data={ttlChoices(initial.ttl)}
          disabled={isProxied(draft)}
          value={isProxied(draft) ? AUTOMATIC_TTL : draft.ttl}
          error={errors.fields['/ttl']}
          onChange={(event) => change({ ttl: Number(event.currentTarget.value) })}
        />
        <TextInput
          className={classes.wide}
          label="Comment"
          placeholder="A note for your team; never served"
          autoComplete="off"
          value={draft.comment}
          error={errors.fields['/comment']}
          onChange={(event) => change({ comment: event.currentTarget.value })}
        />
        <TagsInput
          {...verbatim}
          className={classes.wide}
          label="Tags"
          placeholder="name:value"
          value={draft.tags}
          error={errors.fields['/tags']}
          onChange={(tags) => change({ tags })}
        />
      </div>
      {canFlatten(draft) && (
        <Checkbox
          label="Flatten"
          description="Answer with the target’s addresses instead of the alias. A CNAME at @ is always flattened."
          checked={draft.flatten}
          error={errors.fields[FLATTEN]}
          onChange={(event) => change({ flatten: event.currentTarget.checked })}
        />
      )}
      {errors.rest && (
        <Notice tone="bad" title="Could not save the record" action={remedy}>
          {errors.rest}
        </Notice>
      )}
      <Group gap="xs" mt={4}>
        <Button type="submit" loading={save.isPending}>
          Save
        </Button>
        <Button variant="default" mr="auto" onClick={onCancel}>
          Cancel
        </Button>
        {extraAction}
      </Group>
    </Form>
  )
}

interface ValueProps {
  field: Field
  value: string
  error?: string
  onChange: (value: string) => void
}

function ValueInput({ field: { label, kind, placeholder, choices }, value, error, onChange }: ValueProps) {
  const shared = {
    label,
    value,
    error,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  }
  if (choices) {
    const known = Object.entries(choices).map(([code, meaning]) => ({ value: code, label: meaning }))
    const options = Object.hasOwn(choices, value) ? known : [...known, { value, label: value }]
    return <NativeSelect {...shared} className={classes.medium} data={options} />
  }
  const typed = { ...shared, ...verbatim, placeholder, classNames: { input: classes.code } }
  if (kind === 'long') return <Textarea {...typed} className={classes.full} autosize minRows={2} maxRows={8} />
  return <TextInput {...typed} className={kind === 'number' ? classes.medium : classes.wide} />
}
