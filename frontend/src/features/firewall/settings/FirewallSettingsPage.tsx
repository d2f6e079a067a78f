import { useZone } from '@/features/zones/queries'

import { ChallengePassage, ExemptPaths, PrivacyPass, SecurityLevel } from './challenges'
import { RequestSampling, TrustedProxies, UrlNormalization } from './requests'
import { UnderAttack } from './UnderAttack'

export function FirewallSettingsPage() {
  const zone = useZone()
  return (
    <>
      <UnderAttack zone={zone} />
      <SecurityLevel />
      <ExemptPaths />
      <ChallengePassage />
      <PrivacyPass />
      <TrustedProxies />
      <UrlNormalization zone={zone} />
      <RequestSampling />
    </>
  )
}
