import punycode from 'punycode/punycode.js'
import { expect, test } from 'vitest'

import { readableName, relativeName, typedDomain, typedDomains } from './names'

test.each([
  ['xn--bcher-kva.example', 'bücher.example'],
  ['_dmarc.xn--strae-oqa.example', '_dmarc.straße.example'],
  ['*.xn--r8jz45g.example', '*.例え.example'],
])('%s reads as %s', (name, readable) => {
  expect(readableName(name)).toBe(readable)
})

test.each(['xn--.example', 'xn--0.example', 'xn--99999999999.example', 'xn--www-.example', 'a\\.b.example', ''])(
  'the malformed name %j is shown as it is',
  (name) => {
    expect(readableName(name)).toBe(name)
  },
)

test.each(['a\u202eb', 'a\u200bb', 'a\u3164b', 'a\u2044b'])(
  'a label with a hidden or misleading sign stays ASCII',
  (label) => {
    const name = punycode.toASCII(`${label}.example`)
    expect(readableName(name)).toBe(name)
  },
)

test.each([
  ['shop.test', '@'],
  ['www.shop.test', 'www'],
  ['myshop.test.shop.test', 'myshop.test'],
  ['shop.test.shop.test', 'shop.test.shop.test'],
  ['a.shop.test.shop.test', 'a.shop.test.shop.test'],
])('%s is written %s inside shop.test', (name, relative) => {
  expect(relativeName(name, 'shop.test')).toBe(relative)
})

test.each([' shop.test. ', 'https://shop.test/cart?x=1', 'HTTP://shop.test:8080'])('%j means shop.test', (typed) => {
  expect(typedDomain(typed)).toBe('shop.test')
})

test('a pasted list of names may have any usual separator', () => {
  expect(typedDomains(' a.test,\r\n*.b.test; https://c.test/x\ta.test.\n')).toEqual(['a.test', '*.b.test', 'c.test'])
})
