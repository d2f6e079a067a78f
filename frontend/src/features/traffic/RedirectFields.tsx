import { Group, Switch } from '@mantine/core'

import { formErrors } from '@/api/errors'
import type { components } from '@/api/schema.gen'
import type { FieldsProps } from '@/features/firewall/rules/guest'

import { Sections } from './Sections'
import { StatusSelect } from './StatusSelect'
import { ValueField } from './ValueField'

type Redirect = components['schemas']['Redirect']

const TARGET = '/action_parameters/from_value/target_url'
const examples = {
  value: 'https://example.com/new',
  expression: 'concat("https://example.com", http.request.uri.path)',
}

export function RedirectFields(props: FieldsProps) {
  const { draft, refusal, onChange } = props
  const errors = formErrors(refusal, ['/expression', TARGET])
  const redirect = draft.parameters.redirect?.from_value ?? { target_url: {} }
  const change = (changes: Partial<Redirect>) =>
    onChange({ parameters: { redirect: { from_value: { ...redirect, ...changes } } } })
  return (
    <Sections {...props} errors={errors}>
      <Group align="flex-start">
        <ValueField
          label="Redirect to"
          value={redirect.target_url}
          examples={examples}
          error={errors.fields[TARGET]}
          onChange={(target) => change({ target_url: target })}
        />
        <StatusSelect value={redirect.status_code} onChange={(code) => change({ status_code: code })} />
      </Group>
      <Switch
        label="Keep the request’s query string"
        checked={redirect.preserve_query_string ?? false}
        onChange={(event) => change({ preserve_query_string: event.currentTarget.checked })}
      />
    </Sections>
  )
}
