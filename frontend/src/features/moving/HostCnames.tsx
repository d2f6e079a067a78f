import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { number } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import { OutsideRecords } from './OutsideRecords'
import { moveQuery } from './queries'

/** What takes the place of name servers in a partial zone. */
export function HostCnames({ zone }: { zone: Zone }) {
  const move = useQuery(moveQuery(zone))
  if (!may(zone, 'dns_records:read')) return null
  const help = (
    <>
      <p>
        Each host moves when you change its record, and moves back if you undo that. Most DNS hosts allow no CNAME at
        the domain itself, but offer ALIAS, ANAME or flattening for the same target.
      </p>
      <p>
        Keep the TXT record at <code>{zone.verification_name}</code>: it is checked daily.
      </p>
    </>
  )
  return (
    <Module
      title="Point your hosts here"
      description="At your DNS host, replace each proxied name’s address with a CNAME. This is what moves its visitors."
      help={help}
      api={[{ title: 'Get the records to add', path: `/zones/${zone.id}/move` }]}
    >
      <Loaded query={move} what="the records to add" rows={2}>
        {({ records, proxied_count }) => {
          const hosts = records.filter(({ purpose }) => purpose === 'traffic')
          return (
            <ModuleBody>
              {hosts.length > 0 ? <OutsideRecords records={hosts} /> : <Text size="sm">No record is proxied yet.</Text>}
              {proxied_count > hosts.length && (
                <Text size="sm" c="dimmed">
                  The other {number(proxied_count - hosts.length)} follow the same pattern.
                </Text>
              )}
            </ModuleBody>
          )
        }}
      </Loaded>
    </Module>
  )
}
