/** What each record type's form asks for. A field is known by its JSON Pointer, which the API's errors use too. */

export interface Field {
  pointer: '/content' | '/priority' | `/data/${string}`
  label: string
  kind: 'text' | 'long' | 'number'
  placeholder?: string
  initial?: string
  /** Values with their meanings. The field is then a list to choose from. */
  choices?: Record<string, string>
  isOptional?: boolean
}

interface RecordType {
  purpose: string
  exampleName?: string
  fields: Field[]
}

const content = (label: string, placeholder?: string, kind: Field['kind'] = 'text'): Field => ({
  pointer: '/content',
  label,
  kind,
  placeholder,
})

const data =
  (kind: Field['kind']) =>
  (key: string, label: string, more?: Partial<Field>): Field => ({ pointer: `/data/${key}`, label, kind, ...more })

const text = data('text')
const long = data('long')
const number = data('number')
const numbered = (key: string, label: string, initial: string, meanings: Record<number, string>) =>
  number(key, label, {
    initial,
    choices: Object.fromEntries(Object.entries(meanings).map(([code, meaning]) => [code, `${code} – ${meaning}`])),
  })

const priority: Field = { pointer: '/priority', label: 'Priority', kind: 'number', initial: '10' }
const weight = number('weight', 'Weight', { initial: '0' })
const keyTag = number('key_tag', 'Key tag')
const algorithm = number('algorithm', 'Algorithm', { initial: '13' })

const serviceBinding = [
  number('priority', 'Priority', { initial: '1' }),
  text('target', 'Target', { initial: '.' }),
  long('value', 'Parameters', { placeholder: 'alpn="h2,h3"', isOptional: true }),
]

const certificateAssociation = [
  numbered('usage', 'Usage', '3', { 0: 'PKIX-TA', 1: 'PKIX-EE', 2: 'DANE-TA', 3: 'DANE-EE' }),
  numbered('selector', 'Selector', '1', { 0: 'Certificate', 1: 'Public key' }),
  numbered('matching_type', 'Matching type', '1', { 0: 'Exact', 1: 'SHA-256', 2: 'SHA-512' }),
  long('certificate', 'Certificate data (hex)'),
]

const angle = (prefix: string, name: string, initial: string, choices: Record<string, string>) => [
  number(`${prefix}_degrees`, `${name} degrees`),
  number(`${prefix}_minutes`, `${name} minutes`, { initial: '0' }),
  number(`${prefix}_seconds`, `${name} seconds`, { initial: '0' }),
  text(`${prefix}_direction`, `${name} direction`, { initial, choices }),
]

const recordTypes: Record<string, RecordType> = {
  A: { purpose: 'Points a name to an IPv4 address.', fields: [content('IPv4 address', '203.0.113.10')] },
  AAAA: { purpose: 'Points a name to an IPv6 address.', fields: [content('IPv6 address', '2001:db8::10')] },
  CAA: {
    purpose: 'Says which authorities may issue certificates for a name.',
    exampleName: '@',
    fields: [
      number('flags', 'Flags', { initial: '0' }),
      text('tag', 'Tag', {
        initial: 'issue',
        choices: { issue: 'issue', issuewild: 'issuewild', issuemail: 'issuemail', iodef: 'iodef' },
      }),
      text('value', 'Value', { placeholder: 'letsencrypt.org', isOptional: true }),
    ],
  },
  CERT: {
    purpose: 'Publishes a certificate.',
    fields: [number('type', 'Certificate type'), keyTag, algorithm, long('certificate', 'Certificate (Base64)')],
  },
  CNAME: { purpose: 'Makes a name an alias of another.', fields: [content('Target', 'app.example.net')] },
  DNSKEY: {
    purpose: 'Publishes a DNSSEC public key.',
    exampleName: '@',
    fields: [
      number('flags', 'Flags', { initial: '257' }),
      number('protocol', 'Protocol', { initial: '3' }),
      algorithm,
      long('public_key', 'Public key (Base64)'),
    ],
  },
  DS: {
    purpose: 'Vouches for the DNSSEC key of a delegated subdomain.',
    exampleName: 'team',
    fields: [
      keyTag,
      algorithm,
      numbered('digest_type', 'Digest type', '2', { 1: 'SHA-1', 2: 'SHA-256', 4: 'SHA-384' }),
      long('digest', 'Digest (hex)'),
    ],
  },
  HTTPS: { purpose: 'Tells browsers how to connect to a site.', exampleName: '@', fields: serviceBinding },
  LOC: {
    purpose: 'Gives a name a place on Earth.',
    exampleName: 'office',
    fields: [
      ...angle('lat', 'Latitude', 'N', { N: 'North', S: 'South' }),
      ...angle('long', 'Longitude', 'E', { E: 'East', W: 'West' }),
      number('altitude', 'Altitude (m)', { initial: '0' }),
      number('size', 'Size (m)', { initial: '1' }),
      number('precision_horz', 'Horiz. precision (m)', { initial: '10000' }),
      number('precision_vert', 'Vert. precision (m)', { initial: '10' }),
    ],
  },
  MX: {
    purpose: 'Names a server that takes mail. The lowest priority is tried first.',
    exampleName: '@',
    fields: [content('Mail server', 'mail.example.net'), priority],
  },
  NAPTR: {
    purpose: 'Rewrites a name into a URI or another name, mostly for telephony.',
    exampleName: '@',
    fields: [
      number('order', 'Order', { initial: '100' }),
      number('preference', 'Preference', { initial: '10' }),
      text('flags', 'Flags', { placeholder: 'S', isOptional: true }),
      text('service', 'Service', { placeholder: 'SIP+D2U', isOptional: true }),
      text('regex', 'Regular expression', { isOptional: true }),
      text('replacement', 'Replacement', { initial: '.' }),
    ],
  },
  NS: {
    purpose: 'Delegates a subdomain to another name server.',
    exampleName: 'team',
    fields: [content('Name server', 'ns1.example.net')],
  },
  OPENPGPKEY: {
    purpose: 'Publishes the OpenPGP key of a mail address.',
    exampleName: 'hash._openpgpkey',
    fields: [content('Public key (Base64)', undefined, 'long')],
  },
  PTR: {
    purpose: 'Points back to a host name, for reverse look-ups.',
    exampleName: '10',
    fields: [content('Host name', 'host.example.net')],
  },
  SMIMEA: {
    purpose: 'Ties an S/MIME certificate to a mail address.',
    exampleName: 'hash._smimecert',
    fields: certificateAssociation,
  },
  SRV: {
    purpose: 'Says which host and port offer a service.',
    exampleName: '_sip._tcp',
    fields: [
      number('priority', 'Priority', { initial: '10' }),
      weight,
      number('port', 'Port', { placeholder: '5060' }),
      text('target', 'Target', { placeholder: 'sip.example.net' }),
    ],
  },
  SSHFP: {
    purpose: 'Publishes the fingerprint of an SSH host key.',
    exampleName: 'host',
    fields: [
      numbered('algorithm', 'Algorithm', '4', { 1: 'RSA', 2: 'DSA', 3: 'ECDSA', 4: 'Ed25519', 6: 'Ed448' }),
      numbered('type', 'Fingerprint type', '2', { 1: 'SHA-1', 2: 'SHA-256' }),
      long('fingerprint', 'Fingerprint (hex)'),
    ],
  },
  SVCB: { purpose: 'Tells clients how to connect to a service.', exampleName: '_dns', fields: serviceBinding },
  TLSA: {
    purpose: 'Ties a TLS certificate to a service (DANE).',
    exampleName: '_25._tcp.mail',
    fields: certificateAssociation,
  },
  TXT: {
    purpose: 'Holds text, such as SPF, DKIM or a proof of ownership. Long values are split for you.',
    exampleName: '@',
    fields: [content('Text', 'v=spf1 mx -all', 'long')],
  },
  URI: {
    purpose: 'Points a service to a URI.',
    exampleName: '_ftp._tcp',
    fields: [priority, weight, text('target', 'Target', { placeholder: 'ftp://ftp.example.net/' })],
  },
}

/** An import may bring types that have no form of their own. */
const otherType: RecordType = {
  purpose: 'Write the content as it would stand in a zone file.',
  fields: [content('Content', undefined, 'long')],
}

export const typeNames = Object.keys(recordTypes)

export const recordType = (name: string) => recordTypes[name] ?? otherType

export const isProxiable = (name: string) => ['A', 'AAAA', 'CNAME'].includes(name)
