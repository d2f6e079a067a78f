import { expect, test } from 'vitest'

import type { Kind } from './kinds'
import { readEntries, textOf } from './reading'

const pairs = (text: string, kind: Kind = 'ip') =>
  readEntries(text, kind).entries.map(({ value, comment }) => [value, comment])

const TWO = [
  ['192.0.2.7', 'Zürich, 2nd floor'],
  ['2001:db8::/48', ''],
]

test.each([
  '192.0.2.7,"Zürich, 2nd floor"\n2001:db8::/48',
  '192.0.2.7, Zürich, 2nd floor\r\n\r\n2001:db8::/48,\r\n',
  '# A "list\r  192.0.2.7 # Zürich, 2nd floor\r// more\r2001:db8::/48',
  '; Last-Modified: today\n192.0.2.7 ; Zürich, 2nd floor\n2001:db8::/48',
  '```\n29.12.2026|192.0.2.7|Zürich, 2nd floor\n10:30:00|2001:db8::/48\n```',
  'sep=;\nIP Address;Comment\n192.0.2.7;Zürich, 2nd floor\n2001:db8::/48;\n;',
  'Offices\n\nNo\tNotes\tCIDR\tAdded\n1\t"Zürich,\n2nd floor"\t192.0.2.7\t2026\n2\t\t2001:db8::/48\t2026',
  '"Adresse","Ort"\n"192.0.2.7","Zürich, 2nd floor"\n\u00a02001:db8::/48\u200b,""',
])('%j reads like a clean file', (text) => {
  expect(pairs(text)).toEqual(TWO)
})

test('a file may be in UTF-8 or UTF-16, with a byte order mark', async () => {
  const text = '\ufeffip,comment\r\n192.0.2.7,"Zürich, 2nd floor"\r\n2001:db8::/48,\r\n'
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    expect(pairs(await textOf(new Blob([bytes])))).toEqual(TWO)
  }
  const legacy = await textOf(new Blob([Buffer.from(text.slice(1), 'latin1')]))
  expect(() => pairs(legacy)).toThrow('Line 2: This is not text in UTF-8')
})

test('each item knows its line, and headings are reported', () => {
  const { entries, headings } = readEntries('Offices\nip,note\n\n192.0.2.1,"a\nb"\n# gone\n192.0.2.2', 'ip')
  expect(entries.map(({ line }) => line)).toEqual([4, 7])
  expect(headings).toEqual([1, 2])
})

test('a mistyped first item is kept, for the API to refuse', () => {
  for (const typo of [
    '192.0.2',
    '192.0.2.x',
    '192.0.2.1-192.0.2.9',
    '192.0.2.1:8080',
    '2001:db8:g::1',
    '64:ff9b::/960',
  ]) {
    expect(pairs(`${typo}\n192.0.2.7`)[0]).toEqual([typo, ''])
  }
  expect(pairs('ip\nunknown\n192.0.2.7')[0]).toEqual(['unknown', ''])
})

test('AS numbers and host names are read too', () => {
  expect(pairs('ASN,Name\nAS 64496,Loom\n64497,', 'asn')).toEqual([
    ['AS64496', 'Loom'],
    ['64497', ''],
  ])
  expect(pairs('Domain\n*.bücher.example # example.net too', 'hostname')).toEqual([
    ['*.bücher.example', 'example.net too'],
  ])
})

test.each<[string, Kind, string]>([
  ['192.0.2.1\n192.0.2.2, 192.0.2.3', 'ip', 'Line 2: 192.0.2.2 is followed by 192.0.2.3'],
  ['192.0.2.1 - 192.0.2.9', 'ip', 'write a range as'],
  ['0.0.0.0 ads.example.com', 'hostname', 'Line 1: 0.0.0.0 is followed by ads.example.com'],
  ['192.0.2.1\n192.0.2.2,"open\n192.0.2.3', 'ip', 'Line 2: A quotation mark is not closed'],
  ['note,ip\na,192.0.2.1\nb,', 'ip', 'Line 3: Column 2, which holds the items, is empty'],
  ['64496\n1e3', 'asn', 'Line 2: “1e3” is not an AS number'],
  ['hostname,comment\n', 'hostname', 'There are no items'],
  ['# nothing\n\n', 'ip', 'There are no items'],
])('%j is refused', (text, kind, cause) => {
  expect(() => readEntries(text, kind)).toThrow(cause)
})

test('100,000 items are all read', { timeout: 60_000 }, () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`)
  const { entries } = readEntries(lines.join('\r\n'), 'ip')
  expect(entries).toHaveLength(100_000)
  expect(entries.at(-1)).toEqual({ line: 100_000, value: '10.1.134.159', comment: '' })
})

test.each([
  'a.test/old,"https://b.test/?x=1,2",302,,TRUE\nhttp://c.test,https://b.test',
  '\ufeffsep=;\r\na.test/old; https://b.test/?x=1,2 ;302;FALSE;true;;\r\n\r\nhttp://c.test;https://b.test\r\n',
  'Moves\nNo\tNew URL\tOld URL\tInclude subdomains\tStatus\n1\thttps://b.test/?x=1,2\ta.test/old\tyes\t302\n2\thttps://b.test\thttp://c.test',
])('%j reads as redirects', (text) => {
  const off = { preserve_query_string: false, subpath_matching: false, preserve_path_suffix: false }
  expect(readEntries(text, 'redirect').entries.map(({ redirect }) => redirect)).toEqual([
    {
      ...off,
      source_url: 'a.test/old',
      target_url: 'https://b.test/?x=1,2',
      status_code: 302,
      include_subdomains: true,
    },
    { ...off, source_url: 'http://c.test', target_url: 'https://b.test', status_code: 301, include_subdomains: false },
  ])
})

test.each([
  ['a.test/old\nb.test,https://c.test', /^Line 1: A source needs a target/],
  ['from,to\na.test/1,2,https://c.test', /^Line 2: .*quotation marks/],
  ['a.test,https://c.test,301,maybe', /^Line 1: preserve_query_string is TRUE or FALSE/],
  ['source,target', /no redirects/],
])('the redirects in %j are refused', (text, cause) => {
  expect(() => readEntries(text, 'redirect')).toThrow(cause)
})
