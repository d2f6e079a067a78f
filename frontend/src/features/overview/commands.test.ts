import { expect, test } from 'vitest'

import { digCommand, secureVisitCommand, visitCommand } from './commands'

test('the usual ports go unsaid, and an IPv6 edge gets its brackets', () => {
  const ports = { dns_port: 53, http_port: 80 }
  expect(digCommand('shop.test', 'A', '::1', ports)).toBe('dig @::1 shop.test A')
  expect(visitCommand('shop.test', '::1', ports)).toBe(
    "curl -I --noproxy '*' --resolve 'shop.test:80:[::1]' http://shop.test/",
  )
})

test('other ports are named', () => {
  const ports = { dns_port: 8053, http_port: 8080 }
  expect(digCommand('shop.test', 'A', '127.0.0.1', ports)).toBe('dig @127.0.0.1 -p 8053 shop.test A')
  expect(visitCommand('shop.test', '127.0.0.1', ports)).toContain('shop.test:8080:127.0.0.1 http://shop.test:8080/')
})

test('only a local stack needs its CA named', () => {
  expect(secureVisitCommand('shop.test', '::1', { https_port: 443, local: false })).toMatch(/ https:\/\/shop.test\/$/)
  expect(secureVisitCommand('shop.test', '::1', { https_port: 8443, local: true })).toContain(':8443/ --cacert')
})
