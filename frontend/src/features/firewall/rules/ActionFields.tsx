import { Checkbox, NativeSelect, Radio, SimpleGrid, Textarea } from '@mantine/core'
import { useState } from 'react'

import type { FormErrors } from '@/api/errors'
import { verbatim } from '@/ui/inputs'

import { CUSTOM, type Phase, RATE_LIMITS } from '../phases'
import type { ActionParameters } from './draft'
import classes from './Editor.module.css'
import { WholeNumber } from './fields'
import { isChallenge } from './wording'

const actions = [
  { value: 'block', label: 'Block', description: 'Refuse the request. The origin never sees it.' },
  { value: 'managed_challenge', label: 'Challenge', description: 'Browsers pass after a moment’s work.' },
  { value: 'log', label: 'Log', description: 'Record an event, and go on to the next rule.' },
  { value: 'skip', label: 'Skip', description: 'Spare the request the checks that you choose.' },
]

const actionsOf = (phase: Phase) => actions.filter(({ value }) => value !== 'skip' || phase === CUSTOM)

export const isOffered = (action: string, phase: Phase) =>
  isChallenge(action) || actionsOf(phase).some(({ value }) => value === action)

interface ChoiceProps {
  phase: Phase
  value: string
  error?: string
  onChange: (action: string) => void
}

export function ActionChoice({ phase, value, error, onChange }: ChoiceProps) {
  // A rule keeps its own word for the challenge.
  const [challenge] = useState(isChallenge(value) ? value : 'managed_challenge')
  const offered = actionsOf(phase)
  return (
    <Radio.Group aria-label="Action" value={value} error={error} onChange={onChange}>
      <SimpleGrid cols={{ base: 1, xs: 2, md: offered.length }}>
        {offered.map((action) => (
          <Radio key={action.value} {...action} value={isChallenge(action.value) ? challenge : action.value} />
        ))}
      </SimpleGrid>
    </Radio.Group>
  )
}

type Response = NonNullable<ActionParameters['response']>

const contentTypes: { value: Response['content_type']; label: string }[] = [
  { value: 'text/plain', label: 'Text' },
  { value: 'text/html', label: 'HTML' },
  { value: 'application/json', label: 'JSON' },
  { value: 'text/xml', label: 'XML' },
]

export const responsePointers = ['/action_parameters/response/status_code', '/action_parameters/response/content']

interface ResponseProps {
  phase: Phase
  value: Response | undefined
  errors: FormErrors['fields']
  onChange: (response: Response | undefined) => void
}

export function ResponseFields({ phase, value, errors, onChange }: ResponseProps) {
  const status = phase === RATE_LIMITS ? 429 : 403
  const [putAside, setPutAside] = useState<Response>({ status_code: status, content_type: 'text/plain', content: '' })
  return (
    <>
      <Checkbox
        mt={6}
        label="Send a response of my own"
        description={`Otherwise the visitor gets status ${status} and a page with the request’s id.`}
        checked={!!value}
        onChange={() => {
          if (value) setPutAside(value)
          onChange(value ? undefined : putAside)
        }}
      />
      {value && (
        <div className={classes.nested}>
          <div className={classes.fields}>
            <WholeNumber
              label="Status"
              min={400}
              max={499}
              value={value.status_code}
              error={errors['/action_parameters/response/status_code']}
              onChange={(status_code) => onChange({ ...value, status_code })}
            />
            <NativeSelect
              label="Content type"
              data={contentTypes}
              value={value.content_type}
              onChange={({ currentTarget }) => {
                const chosen = contentTypes[currentTarget.selectedIndex]
                if (chosen) onChange({ ...value, content_type: chosen.value })
              }}
            />
          </div>
          <Textarea
            {...verbatim}
            label="Body"
            rows={4}
            resize="vertical"
            classNames={{ input: classes.code }}
            value={value.content}
            error={errors['/action_parameters/response/content']}
            onChange={(event) => onChange({ ...value, content: event.currentTarget.value })}
          />
        </div>
      )}
    </>
  )
}
