import { expect, test } from 'vitest'

import type { OriginProbe } from '@/api/types'

import { modeOrder } from '../modes'
import { objectionTo } from './advice'

type Origin = OriginProbe['origins'][number]

const objections = (found: Partial<Origin>) => {
  const origin = { host: 'www.example.com', origin: '127.0.0.1', modes: [], redirects_to_https: false, detail: '' }
  return modeOrder.map((mode) => objectionTo(mode, [{ ...origin, ...found }])?.title)
}

test('an origin that redirects to HTTPS makes a loop of both modes that reach it over HTTP', () => {
  expect(objections({ modes: ['strict', 'full'], redirects_to_https: true })).toEqual([
    'Off makes a redirect loop',
    'Flexible makes a redirect loop',
    undefined,
    undefined,
  ])
})

test('a self-signed origin speaks only against strict', () => {
  expect(objections({ modes: ['full', 'flexible'] }).filter(Boolean)).toEqual([
    'Full (strict) does not work for www.example.com',
  ])
})

test('an origin that is down speaks against no mode', () => {
  expect(objections({ modes: [] }).filter(Boolean)).toEqual([])
})
