import { useSuspenseQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { LinkedIdentities } from '@/features/sso/LinkedIdentities'

import { AuthenticatorApp } from './AuthenticatorApp'
import { Password } from './Password'
import { factorsQuery } from './queries'
import { NewRecoveryCodes, RecoveryCodes } from './RecoveryCodes'
import { Requirements } from './Requirements'
import { SecurityKeys } from './SecurityKeys'
import { SignIns } from './SignIns'

export function SecurityPage() {
  const factors = useSuspenseQuery(factorsQuery).data
  const [codes, setCodes] = useState<string[] | null>(null)
  return (
    <>
      <Requirements factors={factors} />
      <SecurityKeys keys={factors.security_keys} onCodes={setCodes} />
      <AuthenticatorApp addedOn={factors.totp_added_on} onCodes={setCodes} />
      {(factors.security_keys.length > 0 || factors.totp_added_on) && (
        <RecoveryCodes left={factors.recovery_codes_left} onCodes={setCodes} />
      )}
      <Password isSet={factors.has_password} />
      <LinkedIdentities />
      <SignIns />
      {codes && <NewRecoveryCodes codes={codes} onClose={() => setCodes(null)} />}
    </>
  )
}
