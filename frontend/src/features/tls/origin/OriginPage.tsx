import { useZone } from '@/features/zones/queries'

import { OriginCertificates } from './OriginCertificates'
import { OriginPulls, OwnPullCertificate } from './OriginPulls'
import { PullHosts } from './PullHosts'

export function OriginPage() {
  const zone = useZone()
  return (
    <>
      <OriginCertificates zone={zone} />
      <OriginPulls zone={zone} />
      <OwnPullCertificate zone={zone} />
      <PullHosts zone={zone} />
    </>
  )
}
