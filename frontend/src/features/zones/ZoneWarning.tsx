import type { Zone } from '@/api/types'
import { HeldWarning } from '@/features/moving/HeldWarning'
import { SuspendedNotice } from '@/features/organizations/SuspendedNotice'
import { Notice } from '@/ui/Notice'

const lost = {
  full: 'Its name servers no longer point here, so visitors get their answers elsewhere. ',
  partial: 'Its TXT record is gone from your DNS host. ',
}

/** Says why visitors do not get what the site's settings promise, if they do not. */
export function ZoneWarning({ zone }: { zone: Zone }) {
  if (zone.suspended_for) return <SuspendedNotice what="site" reason={zone.suspended_for} />
  if (zone.status === 'moved') {
    return (
      <Notice tone="bad" title="This site has moved away">
        {zone.is_served
          ? lost[zone.type]
          : 'Another organization has proved control of this name, so the edges no longer serve your records. '}
        Prove that it is yours again, or delete the site if you meant to leave.
      </Notice>
    )
  }
  if (zone.status === 'pending') {
    return (
      <Notice tone="warning" title="This site is not served yet">
        You can prepare its records now. The edges will answer with them once you have proved that the domain is yours.
      </Notice>
    )
  }
  if (!zone.paused) return zone.awaits_certificate && <HeldWarning zone={zone} />
  return (
    <Notice tone="warning" title="The proxy is paused">
      Proxied names are answered with their origins’ own addresses until you resume it.
    </Notice>
  )
}
