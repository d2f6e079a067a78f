import { Input, SimpleGrid, Stack } from '@mantine/core'

import type { OutsideRecord } from '@/api/types'
import { Copyable } from '@/ui/Copyable'
import { Status } from '@/ui/Status'

type Shown = Pick<OutsideRecord, 'type' | 'name' | 'content'> & Partial<OutsideRecord>

/** Records to be copied into another DNS host's form. */
export function OutsideRecords({ records }: { records: Shown[] }) {
  return (
    <Stack gap="xs">
      {records.map(({ type, name, content, is_safe = true }, index) => (
        <SimpleGrid key={name} cols={{ base: 1, sm: 2 }} spacing="xs" style={{ alignItems: 'end' }}>
          <Input.Wrapper label={index === 0 && 'Name'} labelElement="div">
            <Copyable label={records.length > 1 ? `name ${name}` : `${type} record name`} text={name} />
          </Input.Wrapper>
          <Input.Wrapper label={index === 0 && (type === 'CNAME' ? 'CNAME target' : 'Value')} labelElement="div">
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
