import { useZone } from '@/features/zones/queries'

import { CipherSuites } from './CipherSuites'
import { CustomCertificates } from './CustomCertificates'
import { Hsts } from './Hsts'
import { Packs } from './Packs'
import { AlwaysUseHttps, Http2, MinimumVersion, Tls13 } from './protocols'
import { UniversalSsl } from './UniversalSsl'

export function EdgePage() {
  const zone = useZone()
  return (
    <>
      <Packs zone={zone} />
      <CustomCertificates zone={zone} />
      <AlwaysUseHttps />
      <Hsts zone={zone} />
      <MinimumVersion />
      <Tls13 />
      <Http2 />
      <CipherSuites />
      <UniversalSsl zone={zone} />
    </>
  )
}
