/** A real OpenID provider on loopback. It signs in whichever address is typed into its form. */

import { generateKeyPairSync, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'

import Provider from 'oidc-provider'

const LIFETIME_SECONDS = 600
const FORM = `<!doctype html><html lang="en"><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Address at the provider <input name="address"></label>
<button>Vouch</button><button name="refuse" value="yes">Refuse</button></form>`

export async function startProvider(redirectUri: string) {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const address = server.address()
  if (address === null || typeof address === 'string') throw new Error('The provider has no port')

  const issuer = `http://127.0.0.1:${address.port}`
  // With characters that HTTP Basic must have encoded.
  const client = { client_id: 'selvedge', client_secret: `+:% ${randomBytes(24).toString('hex')}` }
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [redirectUri] }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomBytes(32).toString('hex')] },
    pkce: { required: () => true },
    claims: { email: ['email', 'email_verified'] },
    // Its own sign-in pages load a font from the Internet.
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(
      ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((kind) => [kind, LIFETIME_SECONDS]),
    ),
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: sub, email_verified: true }) }),
  })

  async function interact(request: IncomingMessage, response: ServerResponse) {
    if (request.method === 'GET') {
      response.setHeader('Content-Type', 'text/html').end(FORM)
      return
    }
    const form = new URLSearchParams(await text(request))
    if (form.has('refuse')) return provider.interactionFinished(request, response, { error: 'access_denied' })
    const accountId = form.get('address') ?? ''
    const grant = new provider.Grant({ accountId, clientId: client.client_id })
    grant.addOIDCScope('openid email')
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    })
  }

  const protocol = provider.callback()
  server.on('request', (request, response) => {
    void (request.url?.startsWith('/interaction/') ? interact : protocol)(request, response)
  })
  return { issuer, ...client, stop: () => server.close().closeAllConnections() }
}
