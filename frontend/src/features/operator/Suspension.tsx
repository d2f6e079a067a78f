import { Textarea } from '@mantine/core'
import { useDisclosure, useInputState } from '@mantine/hooks'

import { api, result } from '@/api/client'
import { accountPath } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { RowButton } from '@/ui/RowButton'

interface Props {
  kind: 'site' | 'organization'
  subject: { id: string; name: string; suspended_for: string }
}

const OF_SITE = '/operator/zones/{zone_id}/suspension'
const OF_ORGANIZATION = '/operator/organizations/{account_id}/suspension'

export const suspensionHelp = (
  <p>
    The edges answer for none of a suspended site’s names, and pass on none of its traffic. It keeps its data and its
    claim on the name. Its members are told your reason, and can edit it, but neither delete nor move it. Suspending an
    organization suspends all its sites, and lets it have no more.
  </p>
)

/** Suspends, or lifts the suspension. */
export function SuspensionButton({ kind, subject: { id, name, suspended_for } }: Props) {
  const [isAsking, confirmation] = useDisclosure()
  const [reason, setReason] = useInputState('')
  const site = { params: { path: { zone_id: id } } }
  const organization = { params: accountPath(id) }
  const body = { reason }
  const suspend = useWrite<unknown>({
    send: () =>
      kind === 'site'
        ? result(api.PUT(OF_SITE, { ...site, body }))
        : result(api.PUT(OF_ORGANIZATION, { ...organization, body })),
    summary: () => `Suspended ${name}`,
    onSaved: confirmation.close,
  })
  const lift = useWrite<unknown>({
    send: () =>
      kind === 'site' ? result(api.DELETE(OF_SITE, site)) : result(api.DELETE(OF_ORGANIZATION, organization)),
    summary: () => `Lifted the suspension of ${name}`,
    failure: 'Could not lift the suspension',
  })
  if (suspended_for)
    return <RowButton verb="Lift" subject={name} loading={lift.isPending} onClick={() => lift.mutate()} />
  return (
    <>
      <RowButton isDestructive verb="Suspend" subject={name} onClick={confirmation.open} />
      {isAsking && (
        <Confirm title={`Suspend ${name}?`} action="Suspend" save={suspend} onClose={confirmation.close}>
          {kind === 'site' ? 'Its' : 'All its sites’'} DNS, mail and traffic stop at once. Nothing is deleted.
          <Textarea
            required
            withAsterisk={false}
            data-autofocus
            label="Reason"
            description="Its members see this, and get it by mail."
            maxLength={500}
            value={reason}
            onChange={setReason}
          />
        </Confirm>
      )}
    </>
  )
}
