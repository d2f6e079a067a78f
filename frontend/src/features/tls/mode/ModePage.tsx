import { OriginProbe } from '@/features/moving/OriginProbe'
import { useZone } from '@/features/zones/queries'

import { EncryptionMode } from './EncryptionMode'

export function ModePage() {
  const zone = useZone()
  return (
    <>
      <EncryptionMode zone={zone} />
      <OriginProbe zone={zone} />
    </>
  )
}
