/** The browser's half of the ceremonies with a security key. */

import {
  browserSupportsWebAuthn,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
  startAuthentication,
  startRegistration,
} from '@simplewebauthn/browser'

import { api, result } from '@/api/client'

type Challenge = '/session/passkey/challenge' | '/session/second_factor/challenge' | '/session/proof/challenge'

const isForSigning = (options: object): options is PublicKeyCredentialRequestOptionsJSON => 'rpId' in options
const isForEnrolling = (options: object): options is PublicKeyCredentialCreationOptionsJSON => 'rp' in options

const explanations: Partial<Record<string, string>> = {
  NotAllowedError: 'The key was not used: the request was cancelled, timed out, or found no key that is known here.',
  InvalidStateError: 'You have added this key already.',
  SecurityError: 'Keys work only at the address that the operator has set for Selvedge, and not at an IP address.',
}

async function ceremony(run: () => Promise<object>): Promise<Record<string, unknown>> {
  if (!browserSupportsWebAuthn()) throw new Error('Security keys need a recent browser, and HTTPS.')
  try {
    return { ...(await run()) }
  } catch (error) {
    const explanation = error instanceof Error && explanations[error.name]
    throw explanation ? new Error(explanation, { cause: error }) : error
  }
}

export const signChallenge = (path: Challenge) => signOptions(() => result(api.POST(path)))

export const signOptions = (ask: () => Promise<{ options: object }>) =>
  ceremony(async () => {
    const { options } = await ask()
    if (!isForSigning(options)) throw new Error('Selvedge sent no challenge.')
    return startAuthentication({ optionsJSON: options })
  })

export const createCredential = () =>
  ceremony(async () => {
    const { options } = await result(api.POST('/user/security_keys/challenge'))
    if (!isForEnrolling(options)) throw new Error('Selvedge sent no challenge.')
    return startRegistration({ optionsJSON: options })
  })
