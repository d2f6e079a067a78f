import { Fieldset, Stack, TextInput } from '@mantine/core'

import { verbatim } from '@/ui/inputs'
import { RowButton } from '@/ui/RowButton'

import { AddButton } from './AddButton'
import { PoolOrder } from './PoolOrder'
import type { Pool } from './queries'
import { codesOf, type CountryRow } from './steering'
import type { RowList } from './useRows'

export function CountryFields({ list, pools }: { list: RowList<CountryRow>; pools: Pool[] }) {
  const first = pools.slice(0, 1).map(({ id }) => id)
  return (
    <>
      {list.rows.map(({ key, value }, index) => {
        const earlier = list.values.slice(0, index).flatMap(codesOf)
        const repeated = codesOf(value).find((code) => earlier.includes(code))
        const error = repeated ? `${repeated} is in an earlier group too.` : ''
        return (
          <Fieldset key={key} legend={`Country group ${index + 1}`} p="sm" pt={4}>
            <Stack gap="xs">
              <TextInput
                {...verbatim}
                ref={(input) => input?.setCustomValidity(error)}
                label="Countries"
                placeholder="DE, AT, CH"
                required
                withAsterisk={false}
                value={value.countries}
                error={error}
                onChange={(event) => list.set(index, { ...value, countries: event.currentTarget.value })}
              />
              <PoolOrder
                pools={pools}
                chosen={value.pools}
                onChange={(chosen) => list.set(index, { ...value, pools: chosen })}
              />
              <div>
                <RowButton verb="Remove" subject={`country group ${index + 1}`} onClick={() => list.remove(index)} />
              </div>
            </Stack>
          </Fieldset>
        )
      })}
      <AddButton onClick={() => list.add({ countries: '', pools: first })}>Other pools for some countries</AddButton>
    </>
  )
}
