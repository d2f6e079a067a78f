import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

import { Search } from 'lucide-react'
import { expect, test } from 'vitest'

import { matching, type Place } from './places'
import { sitePages } from './settings'

const sources = readdirSync(join(import.meta.dirname, '../../features'), { recursive: true, withFileTypes: true })
  .filter(({ name }) => name.endsWith('.tsx'))
  .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
const titlesIn = (source: string) => [...source.matchAll(/<\w*Module\s+title="([^"]+)"/g)].map(([, title]) => title)
const listed = sitePages.flatMap(({ modules }) => Object.keys(modules))

test('the palette lists every module of a setting, and none that is gone', () => {
  const ofSettings = sources.filter((source) => source.includes('useZoneSetting(')).flatMap(titlesIn)
  expect(ofSettings.length).toBeGreaterThan(15)
  expect(listed).toEqual(expect.arrayContaining(ofSettings))
  expect(listed.filter((title) => !sources.some((source) => source.includes(`title="${title}"`)))).toEqual([])
})

const places = sitePages.flatMap(({ to, trail, modules }) =>
  Object.entries(modules).map(([name, words]): Place => ({
    name,
    words,
    detail: `shop.test › ${trail}`,
    icon: Search,
    link: { to },
  })),
)

test.each([
  ['hsts', 'HTTP Strict Transport Security (HSTS)'],
  ['always_use_https', 'Always use HTTPS'],
  ['  MIN tls ', 'Minimum TLS version'],
  ['gzip shop.test', 'Compression'],
  ['tls 1.3', 'TLS 1.3'],
  ['shop.test', undefined],
])('%j finds %s first', (typed, name) => {
  expect(matching(places, typed)[0]?.name).toBe(name)
})
