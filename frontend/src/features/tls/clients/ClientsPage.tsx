import { useZone } from '@/features/zones/queries'

import { AskingHosts } from './AskingHosts'
import { ClientCertificates } from './ClientCertificates'

export function ClientsPage() {
  const zone = useZone()
  return (
    <>
      <ClientCertificates zone={zone} />
      <AskingHosts zone={zone} />
    </>
  )
}
