import { ActionIcon, Autocomplete, NativeSelect, TagsInput, TextInput } from '@mantine/core'
import { X } from 'lucide-react'

import { verbatim } from '@/ui/inputs'

import classes from './Builder.module.css'
import {
  commonFields,
  isSameTest,
  isUnfinished,
  mayBeEmpty,
  phraseOf,
  testsFor,
  withField,
  withTest,
} from './conditions'
import { type Condition, type Field, findField, listsFor, type Remark, type Vocabulary } from './language'
import { Remarks } from './Remarks'

interface Props {
  label: string
  condition: Condition
  vocabulary: Vocabulary
  remarks: Remark[]
  takesFocus: boolean
  onChange: (condition: Condition) => void
  onRemove?: () => void
}

function fieldOptions({ fields }: Vocabulary) {
  const names = fields.filter((field) => testsFor(field).length > 0).map(({ name }) => name)
  const common = Object.entries(commonFields).map(([value, { label }]) => ({ value, label }))
  return [
    { group: 'Common fields', items: common.filter(({ value }) => names.includes(value)) },
    { group: 'Other fields', items: names.filter((name) => !(name in commonFields)) },
  ]
}

export function ConditionRow({ label, condition, vocabulary, remarks, takesFocus, onChange, onRemove }: Props) {
  const type = findField(vocabulary, condition.field)?.type ?? 'String'
  const usual = testsFor({ type })
  const tests = usual.some((test) => isSameTest(test, condition))
    ? usual
    : [...usual, { operator: condition.operator, negated: condition.negated }]
  const shown = isUnfinished(condition, type) ? [] : remarks
  return (
    <div role="group" aria-label={label} className={classes.condition}>
      <div className={classes.controls}>
        <NativeSelect
          aria-label="Field"
          className={classes.choice}
          autoFocus={takesFocus}
          data={fieldOptions(vocabulary)}
          value={condition.field}
          onChange={({ currentTarget }) => {
            const field = findField(vocabulary, currentTarget.value)
            if (field) onChange(withField(condition, field))
          }}
        />
        {condition.key !== null && (
          <TextInput
            {...verbatim}
            required
            aria-label="Name"
            placeholder="name"
            className={classes.key}
            value={condition.key}
            onChange={({ currentTarget: { value } }) =>
              // Headers are looked up in lower case.
              onChange({ ...condition, key: condition.field.endsWith('.headers') ? value.toLowerCase() : value })
            }
          />
        )}
        <NativeSelect
          aria-label="Operator"
          className={classes.choice}
          data={tests.map(phraseOf)}
          value={phraseOf(condition)}
          onChange={({ currentTarget }) => {
            const test = tests[currentTarget.selectedIndex]
            if (test) onChange(withTest(condition, test))
          }}
        />
        <Values
          condition={condition}
          type={type}
          vocabulary={vocabulary}
          isInvalid={shown.some(({ severity }) => severity === 'error')}
          onChange={(values) => onChange({ ...condition, values })}
        />
      </div>
      {onRemove && (
        <ActionIcon
          size={36}
          variant="subtle"
          color="gray"
          aria-label={`Remove ${label.toLowerCase()}`}
          onClick={onRemove}
        >
          <X size={16} />
        </ActionIcon>
      )}
      <div className={classes.remarks} aria-live="polite">
        <Remarks remarks={shown} />
      </div>
    </div>
  )
}

interface ValuesProps {
  condition: Condition
  type: Field['type']
  vocabulary: Vocabulary
  isInvalid: boolean
  onChange: (values: string[]) => void
}

function Values({ condition, type, vocabulary, isInvalid, onChange }: ValuesProps) {
  const { field, operator, values } = condition
  const [first = ''] = values
  const example = commonFields[field]?.example
  const shared = { ...verbatim, className: classes.value, error: isInvalid, required: !mayBeEmpty(condition, type) }
  switch (operator) {
    case 'is_true':
      return null
    case 'in':
      return (
        <TagsInput
          {...shared}
          aria-label="Values"
          placeholder={values.length > 0 ? undefined : 'Press Enter after each value'}
          // A text may have either in it.
          splitChars={type === 'Integer' || type === 'IP address' ? [',', ' ', '\n'] : ['\n']}
          isDuplicate={(value, present) => present.includes(value)}
          value={values}
          onChange={onChange}
        />
      )
    case 'in_list':
      return (
        <Autocomplete
          {...shared}
          aria-label="List"
          placeholder="The list’s name"
          data={listsFor(vocabulary, type).map(({ name }) => name)}
          value={first}
          onChange={(name) => onChange([name.replace(/^\$/, '')])}
        />
      )
    default:
      return (
        <TextInput
          {...shared}
          aria-label="Value"
          placeholder={example && `e.g. ${example}`}
          value={first}
          onChange={(event) => onChange([event.currentTarget.value])}
        />
      )
  }
}
