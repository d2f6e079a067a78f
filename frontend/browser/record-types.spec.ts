import { typeNames } from '@/features/dns/recordTypes'

import { expect, test } from './support/fixtures'
import { button, draftRecord, openDns, receipt } from './support/page'
import { addRecords, listRecords } from './support/stack'

const HEX = 'ab'.repeat(32)
const KEY = 'c2VsdmVkZ2U='

/** What is typed beyond each form's initial values, and the content that the API then holds. */
const samples: Record<string, [Record<string, string>, string]> = {
  A: [{ 'IPv4 address': '127.0.0.9' }, '127.0.0.9'],
  AAAA: [{ 'IPv6 address': '::1' }, '::1'],
  CAA: [{ Value: 'ca.test' }, '0 issue "ca.test"'],
  CERT: [{ 'Certificate type': '1', 'Key tag': '7', 'Certificate (Base64)': KEY }, `1 7 13 ${KEY}`],
  CNAME: [{ Target: 'app.example.net' }, 'app.example.net'],
  DNSKEY: [{ 'Public key (Base64)': KEY }, `257 3 13 ${KEY}`],
  DS: [{ 'Key tag': '7', 'Digest (hex)': HEX }, `7 13 2 ${HEX}`],
  HTTPS: [{ Parameters: 'alpn="h2,h3"' }, '1 . alpn="h2,h3"'],
  LOC: [
    { 'Latitude degrees': '34', 'Latitude seconds': '1.5', 'Longitude degrees': '133', 'Altitude (m)': '-2' },
    '34 0 1.500 N 133 0 0.000 E -2.00 1.00 10000.00 10.00',
  ],
  MX: [{ 'Mail server': 'mail.example.net' }, 'mail.example.net'],
  NAPTR: [
    { Flags: 'U', Service: 'E2U+sip', 'Regular expression': '!^.*$!sip:a@b!' },
    '100 10 "U" "E2U+sip" "!^.*$!sip:a@b!" .',
  ],
  NS: [{ 'Name server': 'ns.example.net' }, 'ns.example.net'],
  OPENPGPKEY: [{ 'Public key (Base64)': KEY }, KEY],
  PTR: [{ 'Host name': 'host.example.net' }, 'host.example.net'],
  SMIMEA: [{ 'Certificate data (hex)': HEX }, `3 1 1 ${HEX}`],
  SRV: [{ Port: '5060', Target: 'sip.example.net' }, '0 5060 sip.example.net'],
  SSHFP: [{ 'Fingerprint (hex)': HEX }, `4 2 ${HEX}`],
  SVCB: [{}, '1 .'],
  TLSA: [{ 'Certificate data (hex)': HEX }, `3 1 1 ${HEX}`],
  TXT: [{ Text: `say "${'long; '.repeat(60)}" end` }, `say "${'long; '.repeat(60)}" end`],
  URI: [{ Target: 'ftp://ftp.example.net/' }, '0 "ftp://ftp.example.net/"'],
}

test('every type is added by its own fields, and saving it again changes nothing @thorough', async ({ page, zone }) => {
  test.slow()
  expect(Object.keys(samples)).toEqual(typeNames)
  await addRecords(zone, { type: 'NS', name: 'ds', content: 'ns.example.net' })
  await openDns(page, zone)
  for (const [type, [values, content]] of Object.entries(samples)) {
    await test.step(type, async () => {
      const name = type.toLowerCase()
      const stored = async () =>
        (await listRecords(zone)).find((record) => record.type === type && record.name === `${name}.${zone.name}`)
      await draftRecord(page, type, { Name: name, ...values })
      await button(page, 'Save').click()
      await button(page, `Edit ${type} record ${name}`).click()
      const added = await stored()
      expect.soft(added?.content.toLowerCase()).toBe(content.toLowerCase())

      await button(page, 'Save').click()
      await expect(receipt(page).filter({ hasText: `Saved ${type} record ${name}` })).toBeVisible()
      expect(await stored()).toEqual(added)
    })
  }
})
