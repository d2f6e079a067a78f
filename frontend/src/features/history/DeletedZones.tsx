import { Modal } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Trash2 } from 'lucide-react'
import { useState } from 'react'

import { may } from '@/api/permissions'
import type { OwnOrganization } from '@/api/types'
import { day } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { type DeletedZone, deletedZonesQuery, restoringDeleted } from './queries'
import { Reversal } from './Reversal'

const help = (
  <p>
    A site comes back with its records, settings, rules, apps and history. Like a new one, it is served once you have
    proved control of it. Uploaded certificates and DNSSEC do not come back, because their keys were erased.
  </p>
)

/** Shown only while there are any. */
export function DeletedZones({ organization }: { organization: OwnOrganization }) {
  const { page, turnTo } = useListing('deleted_page')
  const [chosen, choose] = useState<DeletedZone>()
  const zones = useQuery(deletedZonesQuery(organization.id, page))
  if (!zones.data?.result_info.total_count) return null
  return (
    <Module
      title="Deleted sites"
      description="Each can be restored for 30 days."
      help={help}
      api={[{ title: 'List deleted sites', path: `/accounts/${organization.id}/deleted_zones` }]}
    >
      <PagedRows
        query={zones}
        noun="deleted site"
        onPage={turnTo}
        empty={null}
        row={(zone) => (
          <Row
            icon={<Trash2 size={17} />}
            title={zone.name}
            detail={
              <>
                Deleted <TimeAgo time={zone.deleted_on} />
                {zone.deleted_by.email && ` by ${zone.deleted_by.email}`} · kept until{' '}
                {day(new Date(zone.restorable_until))}
              </>
            }
            aside={
              may(organization, 'zone:edit') && (
                <RowButton verb="Restore" subject={zone.name} onClick={() => choose(zone)} />
              )
            }
          />
        )}
      />
      {chosen && <RestoreDialog accountId={organization.id} zone={chosen} onClose={() => choose(undefined)} />}
    </Module>
  )
}

function RestoreDialog({ accountId, zone, onClose }: { accountId: string; zone: DeletedZone; onClose: () => void }) {
  useReturnFocus()
  return (
    <Modal opened title={`Restore ${zone.name}?`} size="46rem" onClose={onClose}>
      <Reversal accountId={accountId} way={restoringDeleted(accountId, zone.id)} onBack={onClose} onDone={onClose}>
        It comes back with what is listed here, and is served once you have proved control of it again.
      </Reversal>
    </Modal>
  )
}
