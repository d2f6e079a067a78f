import { Checkbox, NativeSelect, SimpleGrid, TextInput } from '@mantine/core'

import type { FormErrors } from '@/api/errors'
import { verbatim } from '@/ui/inputs'

import { fieldsOf, pointersTo } from './fields'
import type { BalancerDraft } from './queries'

const ATTRIBUTES = '/session_affinity_attributes'

export const affinities = {
  none: 'None',
  cookie: 'By cookie',
  ip_cookie: 'By cookie and address',
  header: 'By request headers',
}

const failovers = { sticky: 'Move the visitor', temporary: 'Use another meanwhile', none: 'Fail the request' }
const sameSites = { Auto: 'Automatic (Lax)', Lax: 'Lax', Strict: 'Strict', None: 'None' }
const secures = { Auto: 'Over HTTPS', Always: 'Always', Never: 'Never' }

export const affinityPointers = [
  '/session_affinity_ttl',
  ...pointersTo(ATTRIBUTES, 'drain_duration', 'secure', 'headers'),
]

interface Props {
  draft: BalancerDraft
  errors: FormErrors
  onChange: (draft: BalancerDraft) => void
}

export function AffinityFields({ draft, errors, onChange }: Props) {
  const { session_affinity: kind, session_affinity_attributes: attributes } = draft
  const change = (changed: typeof attributes) => onChange({ ...draft, session_affinity_attributes: changed })
  const field = fieldsOf(draft, onChange, errors)
  const attribute = fieldsOf(attributes, change, errors, ATTRIBUTES)
  return (
    <>
      <NativeSelect
        label="Session affinity"
        description="Keeps a visitor on one origin."
        {...field.choice('session_affinity', affinities)}
      />
      {(kind === 'cookie' || kind === 'ip_cookie') && (
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <TextInput label="Cookie’s lifetime in seconds" {...field.number('session_affinity_ttl')} />
          <TextInput label="Draining time in seconds" {...attribute.number('drain_duration', 'None')} />
          <NativeSelect label="SameSite" {...attribute.choice('samesite', sameSites)} />
          <NativeSelect label="Secure" {...attribute.choice('secure', secures)} />
          <NativeSelect label="If its origin fails" {...attribute.choice('zero_downtime_failover', failovers)} />
        </SimpleGrid>
      )}
      {kind === 'header' && (
        <>
          <TextInput
            {...verbatim}
            label="Headers"
            description="Their names, apart by spaces. cookie:session stands for that one cookie."
            defaultValue={attributes.headers.join(' ')}
            error={errors.fields[`${ATTRIBUTES}/headers`]}
            onChange={({ target }) => change({ ...attributes, headers: target.value.split(' ').filter(Boolean) })}
          />
          <Checkbox label="Only for requests that have all of them" {...attribute.flag('require_all_headers')} />
        </>
      )}
    </>
  )
}
