import { Input, SimpleGrid, Stack } from '@mantine/core'

import type { OutsideRecord } from '@/api/types'
import { Copyable } from '@/ui/Copyable'
import { Status } from '@/ui/Status'

type Shown = Pick<OutsideRecord, 'type' | 'name' | 'content'> & Partial<OutsideRecord>

/** Records to be copied into another DNS host's form. */
export function OutsideRecords({ records }: { records: Shown[] }) {
  return (
    <Stack gap="sm">
      {records.map(({ type, name, content, is_safe = true }) => (
        <SimpleGrid key={name} cols={{ base: 1, sm: 2 }} spacing="xs">
          <Input.Wrapper label="Name" labelElement="div">
            <Copyable label={records.length > 1 ? `name ${name}` : `${type} record name`} text={name} />
          </Input.Wrapper>
          <Input.Wrapper label={type === 'CNAME' ? 'CNAME target' : 'Value'} labelElement="div">
            <Copyable label={records.length > 1 ? `value for ${name}` : `${type} record value`} text={content} />
          </Input.Wrapper>
          {!is_safe && (
            <div>
              <Status tone="warning" label="Not yet: wait for its certificate" />
            </div>
          )}
        </SimpleGrid>
      ))}
    </Stack>
  )
}
