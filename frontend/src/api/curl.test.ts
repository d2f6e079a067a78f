import { execFileSync } from 'node:child_process'

import { expect, test } from 'vitest'

import { type ApiCall, curlCommand } from './curl'

/** The arguments that a real shell hands to curl. */
function argumentsOf(call: ApiCall) {
  const script = `curl() { printf '%s\\0' "$@"; }\n${curlCommand(call, 'http://localhost:8000')}`
  const env = { PATH: process.env.PATH, SELVEDGE_TOKEN: 'secret' }
  return execFileSync('sh', ['-c', script], { encoding: 'utf8', env }).split('\0').slice(0, -1)
}

test('a query survives the shell, and leaves out what is not set', () => {
  expect(argumentsOf({ title: '', path: '/zones', query: { name: "it's a&b", page: 2, type: undefined } })).toEqual([
    'http://localhost:8000/client/v4/zones?name=it%27s+a%26b&page=2',
    '-H',
    'Authorization: Bearer secret',
  ])
})

test.each(["it's", '"quoted"', '$HOME `echo` $(echo)', 'back\\slash', 'two\nlines', '* ? ; | & !', 'bücher'])(
  'a body holding %j reaches curl unchanged',
  (content) => {
    const words = argumentsOf({ title: '', method: 'POST', path: '/x', json: { content } })
    expect(words.slice(0, 2)).toEqual(['-X', 'POST'])
    expect(words.slice(-2)).toEqual(['-d', JSON.stringify({ content })])
  },
)

test('an upload is sent as the field named file', () => {
  expect(argumentsOf({ title: '', path: '/x', upload: 'a.zone' }).slice(-2)).toEqual(['-F', 'file=@a.zone'])
})
