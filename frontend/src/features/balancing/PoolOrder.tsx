import { Group, Input, NativeSelect, Stack, TextInput } from '@mantine/core'

import { RowButton } from '@/ui/RowButton'

import { AddButton } from './AddButton'
import { numberProps } from './fields'
import type { BalancerDraft, Pool } from './queries'

type Weights = BalancerDraft['random_steering']

const poolOptions = (pools: Pool[]) => pools.map(({ id, name }) => ({ value: id, label: name }))

interface Props {
  pools: Pool[]
  chosen: string[]
  error?: string
  onChange: (chosen: string[]) => void
  /** Given where the steering heeds them. */
  weights?: { value: Weights; onChange: (weights: Weights) => void }
}

/** An ordered choice of pools. Choosing one that is in the list already swaps the two. */
export function PoolOrder({ pools, chosen, error, onChange, weights }: Props) {
  const spare = pools.find(({ id }) => !chosen.includes(id))
  const replace = (old: string, id: string) =>
    onChange(chosen.map((each) => (each === old ? id : each === id ? old : each)))
  return (
    <Stack gap="xs">
      {chosen.map((id, index) => (
        <Group key={index} align="flex-end" gap="xs">
          <NativeSelect
            label={`Pool ${index + 1}`}
            flex="1 1 9rem"
            data={poolOptions(pools)}
            value={id}
            onChange={(event) => replace(id, event.currentTarget.value)}
          />
          {weights && <Weight key={id} {...weights} id={id} label={`Weight ${index + 1}`} />}
          {chosen.length > 1 && (
            <Group h={36}>
              <RowButton
                verb="Remove"
                subject={`pool ${index + 1}`}
                onClick={() => onChange(chosen.toSpliced(index, 1))}
              />
            </Group>
          )}
        </Group>
      ))}
      {error && <Input.Error role="alert">{error}</Input.Error>}
      {spare && <AddButton onClick={() => onChange([...chosen, spare.id])}>Another pool</AddButton>}
    </Stack>
  )
}

function Weight({ id, label, value, onChange }: NonNullable<Props['weights']> & { id: string; label: string }) {
  const set = (weight: number) => onChange({ ...value, pool_weights: { ...value.pool_weights, [id]: weight } })
  return (
    <TextInput label={label} w={90} max={1} {...numberProps(value.pool_weights[id] ?? value.default_weight, set)} />
  )
}
