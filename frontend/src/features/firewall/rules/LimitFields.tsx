import { ActionIcon, Button, Checkbox, Group, NativeSelect, Text, TextInput } from '@mantine/core'
import { Plus, X } from 'lucide-react'
import { useState } from 'react'

import type { FormErrors } from '@/api/errors'
import { verbatim } from '@/ui/inputs'

import { ExpressionField } from '../expression/ExpressionField'
import { Finding } from '../expression/Remarks'
import { type Characteristic, EDGE, kinds, OTHER, printCharacteristic, readCharacteristics } from './characteristics'
import type { RateLimit } from './draft'
import classes from './Editor.module.css'
import { WholeNumber } from './fields'
import { duration } from './wording'

const MAX_CHARACTERISTICS = 8
const MAX_SECONDS = 86_400
const MAX_RATE = 1_000_000_000

export const limitPointers = ['characteristics', 'score_response_header_name', 'counting_expression'].map(
  (name) => `/ratelimit/${name}`,
)

interface Props {
  value: RateLimit
  errors: FormErrors['fields']
  onChange: (limit: RateLimit) => void
}

const inWords = (seconds: number) =>
  Number.isInteger(seconds) && seconds >= 60 ? `That is ${duration(seconds)}. ` : ''

export function LimitFields(props: Props) {
  const { value, errors, onChange } = props
  const [isScored, setScored] = useState(!!value.score_per_period)
  const [header, setHeader] = useState(value.score_response_header_name ?? '')
  const amount = (isScored ? value.score_per_period : value.requests_per_period) ?? NaN
  const timeout = value.mitigation_timeout ?? 0
  const measure = (scored: boolean, most: number, name: string) => {
    setScored(scored)
    setHeader(name)
    onChange({
      ...value,
      requests_per_period: scored ? undefined : most,
      score_per_period: scored ? most : undefined,
      score_response_header_name: scored ? name : undefined,
    })
  }
  return (
    <>
      <div className={classes.fields}>
        <WholeNumber
          label={isScored ? 'Score' : 'Requests'}
          description="On each edge. Edges do not share counts."
          min={1}
          max={MAX_RATE}
          value={amount}
          onChange={(most) => measure(isScored, most, header)}
        />
        <WholeNumber
          label="Period in seconds"
          description={`${inWords(value.period)}The window slides.`}
          min={1}
          max={MAX_SECONDS}
          value={value.period}
          onChange={(period) => onChange({ ...value, period })}
        />
        <WholeNumber
          label="Mitigation in seconds"
          description={
            timeout === 0 ? 'Only the excess gets the action.' : `${inWords(timeout)}The action lasts this long.`
          }
          min={0}
          max={MAX_SECONDS}
          value={timeout}
          onChange={(mitigation_timeout) => onChange({ ...value, mitigation_timeout })}
        />
      </div>
      <Characteristics {...props} />
      <Counting {...props} />
      <Checkbox
        label="Add up a score that the origin sends"
        description="For requests that differ in cost. The visitor does not get the header."
        checked={isScored}
        onChange={() => measure(!isScored, amount, header)}
      />
      {isScored && (
        <div className={classes.nested}>
          <TextInput
            {...verbatim}
            required
            withAsterisk={false}
            label="Response header"
            maw="20rem"
            value={header}
            error={errors['/ratelimit/score_response_header_name']}
            onChange={(event) => measure(true, amount, event.currentTarget.value)}
          />
        </div>
      )}
    </>
  )
}

const kindOptions = Object.entries(kinds).map(([value, { label }]) => ({ value, label }))

function Characteristics({ value, errors, onChange }: Props) {
  // Held here, or an expression would turn into another kind of row while it is typed.
  const [rows, setRows] = useState(() => readCharacteristics(value.characteristics))
  const error = errors['/ratelimit/characteristics']
  const put = (changed: Characteristic[]) => {
    setRows(changed)
    const texts = changed.map(printCharacteristic)
    onChange({ ...value, characteristics: texts.length < MAX_CHARACTERISTICS ? [EDGE, ...texts] : texts })
  }
  const unused = kindOptions.find((option) => !rows.some(({ kind }) => kind === option.value))?.value ?? OTHER
  return (
    <div role="group" aria-label="Count separately for each" className={classes.stacked}>
      <Text size="sm" fw={500} mt={6} mb={-6}>
        Count separately for each
      </Text>
      {rows.map((row, index) => (
        <Group key={index} gap={8} wrap="nowrap">
          <NativeSelect
            aria-label={`Characteristic ${index + 1}`}
            flex="0 1 13rem"
            data={kindOptions}
            value={row.kind}
            onChange={(event) => put(rows.with(index, { ...row, kind: event.currentTarget.value }))}
          />
          {kinds[row.kind]?.isKeyed && (
            <TextInput
              {...verbatim}
              required
              aria-label={`${row.kind === OTHER ? 'Expression' : 'Name'} of characteristic ${index + 1}`}
              placeholder={row.kind === OTHER ? 'e.g. lower(http.user_agent)' : 'name'}
              flex="0 1 20rem"
              classNames={{ input: classes.code }}
              value={row.key}
              onChange={(event) => put(rows.with(index, { ...row, key: event.currentTarget.value }))}
            />
          )}
          <ActionIcon
            size={36}
            variant="subtle"
            color="gray"
            aria-label={`Remove characteristic ${index + 1}`}
            onClick={() => put(rows.toSpliced(index, 1))}
          >
            <X size={16} />
          </ActionIcon>
        </Group>
      ))}
      {rows.length === 0 && (
        <Finding tone="warning">All visitors share one count, so one can use it up for all.</Finding>
      )}
      {error && <Finding tone="bad">{error}</Finding>}
      {rows.length < MAX_CHARACTERISTICS && (
        <div>
          <Button
            size="compact-sm"
            variant="default"
            leftSection={<Plus size={14} />}
            onClick={() => put([...rows, { kind: unused, key: '' }])}
          >
            Add a characteristic
          </Button>
        </div>
      )}
    </div>
  )
}

function Counting({ value, errors, onChange }: Props) {
  const [text, setText] = useState(value.counting_expression ?? '')
  const [isOn, setOn] = useState(text.trim() !== '')
  const put = (on: boolean, expression: string) => {
    setOn(on)
    setText(expression)
    onChange({ ...value, counting_expression: on ? expression : undefined })
  }
  return (
    <>
      <Checkbox
        mt={6}
        label="Choose which requests are counted"
        description="Such as only those that the origin refused. This replaces the conditions above for counting, so repeat any that should hold."
        checked={isOn}
        onChange={() => put(!isOn, text)}
      />
      {isOn && (
        <div className={classes.nested}>
          <ExpressionField
            label="Counting expression"
            purpose="counting"
            firstField="http.response.code"
            value={text}
            error={errors['/ratelimit/counting_expression']}
            onChange={(expression) => put(true, expression)}
          />
        </div>
      )}
    </>
  )
}
