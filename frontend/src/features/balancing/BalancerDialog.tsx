import { Checkbox, NativeSelect, SimpleGrid, TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useSave } from '@/features/changes/useSave'
import { useZone } from '@/features/zones/queries'
import { FormDialog } from '@/ui/FormDialog'

import { AffinityFields, affinityPointers } from './AffinityFields'
import { CountryFields } from './CountryFields'
import { fieldsOf, pointersTo } from './fields'
import { PoolOrder } from './PoolOrder'
import { BALANCER, type Balancer, type BalancerDraft, BALANCERS, type Pool } from './queries'
import { countryPoolsOf, type CountryRow, countryRows, policies, policyOf } from './steering'
import { useRows } from './useRows'

const blank = (poolId: string): BalancerDraft => ({
  name: '',
  description: '',
  enabled: true,
  proxied: true,
  ttl: 30,
  default_pools: [poolId],
  fallback_pool: poolId,
  country_pools: {},
  steering_policy: 'off',
  random_steering: { default_weight: 1, pool_weights: {} },
  adaptive_routing: { failover_across_pools: true },
  session_affinity: 'none',
  session_affinity_ttl: 82_800,
  session_affinity_attributes: {
    samesite: 'Auto',
    secure: 'Auto',
    drain_duration: 0,
    zero_downtime_failover: 'sticky',
    headers: [],
    require_all_headers: false,
  },
})

const dnsPolicies = { off: policies.off, random: policies.random }

/** Without what the form hides. The draft keeps that, in case a choice is taken back. */
function bodyOf(draft: BalancerDraft, countries: CountryRow[]): BalancerDraft {
  const body = { ...draft, country_pools: draft.steering_policy === 'geo' ? countryPoolsOf(countries) : {} }
  if (!draft.proxied) {
    return {
      ...body,
      steering_policy: draft.steering_policy === 'random' ? 'random' : 'off',
      country_pools: {},
      adaptive_routing: { failover_across_pools: false },
      session_affinity: 'none',
    }
  }
  if (draft.session_affinity !== 'header') return body
  const ofCookies = { drain_duration: 0, zero_downtime_failover: 'temporary' } as const
  return { ...body, session_affinity_attributes: { ...draft.session_affinity_attributes, ...ofCookies } }
}

interface Props {
  /** Without one, a load balancer is added. */
  balancer?: Balancer
  pools: Pool[]
  onClose: () => void
}

export function BalancerDialog({ balancer, pools, onClose }: Props) {
  const zone = useZone()
  const [draft, setDraft] = useState<BalancerDraft>(
    balancer ? { ...balancer, steering_policy: policyOf(balancer) } : blank(pools[0]?.id ?? ''),
  )
  const change = (part: Partial<BalancerDraft>) => setDraft({ ...draft, ...part })
  const countries = useRows(countryRows(draft.country_pools))
  const body = bodyOf(draft, countries.values)
  const path = { zone_id: zone.id }
  const save = useSave({
    zone,
    send: () => {
      if (!balancer) return answer(api.POST(BALANCERS, { params: { path }, body }))
      const params = { path: { ...path, balancer_id: balancer.id } }
      return answer(api.PUT(BALANCER, { params, body }))
    },
    summary: ({ name }) => `${balancer ? 'Changed' : 'Added'} the load balancer ${name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, [
    ...pointersTo('', 'name', 'description', 'default_pools', 'fallback_pool'),
    ...(draft.proxied ? affinityPointers : ['/ttl']),
  ])
  const field = fieldsOf(draft, setDraft, errors)
  const routing = fieldsOf(draft.adaptive_routing, (adaptive_routing) => change({ adaptive_routing }), errors)
  const isWeighted = body.steering_policy === 'random' || body.steering_policy === 'least_outstanding_requests'
  return (
    <FormDialog
      size="lg"
      title={balancer ? 'Edit a load balancer' : 'Add a load balancer'}
      action={balancer ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput data-autofocus label="Name" placeholder="www, or @ for the root" {...field.text('name')} />
        <TextInput label="Description" placeholder="Optional" {...field.text('description')} />
      </SimpleGrid>
      <Checkbox
        label="Proxied"
        description="Otherwise DNS answers name the healthy origins, and visitors connect to them."
        {...field.flag('proxied')}
      />
      {!draft.proxied && <TextInput label="TTL in seconds" {...field.number('ttl')} />}
      <NativeSelect
        label="Steering between pools"
        {...field.choice('steering_policy', draft.proxied ? policies : dnsPolicies)}
        value={body.steering_policy}
      />
      <PoolOrder
        pools={pools}
        chosen={draft.default_pools}
        error={errors.fields['/default_pools']}
        onChange={(default_pools) => change({ default_pools })}
        weights={
          isWeighted
            ? { value: draft.random_steering, onChange: (random_steering) => change({ random_steering }) }
            : undefined
        }
      />
      {body.steering_policy === 'geo' && <CountryFields list={countries} pools={pools} />}
      <NativeSelect
        label="Fallback pool"
        description="Gets the traffic when no pool is healthy, whatever its own health."
        {...field.choice('fallback_pool', Object.fromEntries(pools.map(({ id, name }) => [id, name])))}
      />
      {draft.proxied && (
        <>
          <Checkbox
            label="Retry in another pool"
            description="For a request that every origin of its own pool has failed."
            {...routing.flag('failover_across_pools')}
          />
          <AffinityFields draft={draft} errors={errors} onChange={setDraft} />
        </>
      )}
      <Checkbox label="Enabled" {...field.flag('enabled')} />
    </FormDialog>
  )
}
