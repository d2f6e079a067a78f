import { Checkbox, NativeSelect } from '@mantine/core'

import { formErrors } from '@/api/errors'
import type { ActionParameters } from '@/features/firewall/rules/draft'
import type { FieldsProps } from '@/features/firewall/rules/guest'
import { Sections } from '@/features/traffic/Sections'

import { KeyFields, keyPointers } from './KeyFields'
import { StatusTtls, TtlField } from './TtlFields'
import { UNCHANGED } from './values'

const EDGE_TTL = '/action_parameters/edge_ttl/default'
const BROWSER_TTL = '/action_parameters/browser_ttl/default'

const eligibilities = [
  UNCHANGED,
  { value: 'true', label: 'Cache, whatever the extension' },
  { value: 'false', label: 'Bypass the cache' },
]
const edgeModes = [
  { value: 'respect_origin', label: 'As my server says, or else the default' },
  { value: 'bypass_by_default', label: 'As my server says, or else not at all' },
  { value: 'override_origin', label: 'For a fixed time' },
] as const
const browserModes = [...edgeModes, { value: 'bypass', label: 'Not at all' }] as const

export function CacheFields(props: FieldsProps) {
  const { draft, disabled, refusal, onChange } = props
  const errors = formErrors(refusal, ['/expression', EDGE_TTL, BROWSER_TTL, ...Object.values(keyPointers)])
  const parameters = draft.parameters.set_cache_settings ?? {}
  const { cache, edge_ttl: edgeTtl, browser_ttl: browserTtl, serve_stale: stale, cache_key: key } = parameters
  const change = (changes: ActionParameters) =>
    onChange({ parameters: { set_cache_settings: { ...parameters, ...changes } } })
  return (
    <Sections {...props} errors={errors}>
      <NativeSelect
        label="Eligibility"
        data={eligibilities}
        value={cache === undefined ? '' : String(cache)}
        onChange={({ currentTarget: { value } }) =>
          value === 'false'
            ? onChange({ parameters: { set_cache_settings: { cache: false } } })
            : change({ cache: value ? true : undefined })
        }
      />
      {cache !== false && (
        <>
          <TtlField
            keeper="Edge"
            modes={edgeModes}
            value={edgeTtl}
            error={errors.fields[EDGE_TTL]}
            onChange={(ttl) => change({ edge_ttl: ttl && { ...edgeTtl, ...ttl } })}
          />
          {edgeTtl && (
            <StatusTtls
              rows={edgeTtl.status_code_ttl ?? []}
              disabled={disabled}
              onChange={(rows) => change({ edge_ttl: { ...edgeTtl, status_code_ttl: rows } })}
            />
          )}
          <TtlField
            keeper="Browser"
            modes={browserModes}
            value={browserTtl}
            error={errors.fields[BROWSER_TTL]}
            onChange={(ttl) => change({ browser_ttl: ttl })}
          />
          <Checkbox
            label="Never serve a stale copy while it is being updated"
            checked={stale?.disable_stale_while_updating ?? false}
            onChange={({ currentTarget: { checked } }) =>
              change({ serve_stale: checked ? { disable_stale_while_updating: true } : undefined })
            }
          />
          <KeyFields value={key ?? {}} errors={errors.fields} onChange={(cache_key) => change({ cache_key })} />
        </>
      )}
    </Sections>
  )
}
