import { expect, test } from 'vitest'

import { beginEditing, type Editing, noteAnswer, sendEdit, submitEditing } from './editing'

const LIST = 'http://localhost/client/v4/things'
const opened = { id: 'a', name: 'One', settings: { size: 1, colour: 'red' }, last_used_on: 1 }

function show(row: object) {
  noteAnswer(Object.defineProperty(new Response(), 'url', { value: `${LIST}?page=1` }), { result: [row] })
}

/** Submits a form while the API holds `present`. Gives the If-Match of its write, or why there was no write. */
async function save(editing: Editing, present: object) {
  submitEditing(editing)
  const body = JSON.stringify({ name: 'Two', settings: { size: 2 } })
  const reading = Response.json({ result: present }, { headers: { ETag: '"now"' } })
  const send = ({ method, headers }: Request) =>
    Promise.resolve(method === 'GET' ? reading : new Response(headers.get('If-Match') ?? 'none'))
  return (await sendEdit(new Request(`${LIST}/a`, { method: 'PATCH', body }), send)).text()
}

test('a change to fields that the form does not send is no obstacle', async () => {
  show(opened)
  const present = { ...opened, settings: { size: 1, colour: 'blue' }, last_used_on: 2 }
  expect(await save(beginEditing(), present)).toBe('"now"')
})

test('a change to one that it sends stops it once, though the page has polled since', async () => {
  show(opened)
  const editing = beginEditing()
  const present = { ...opened, settings: { size: 9, colour: 'red' } }
  show(present)
  expect(await save(editing, present)).toContain('while you were editing it (size), so nothing was saved')
  expect(await save(editing, present)).toBe('none')
})

test.each([
  [{ last_used_on: 2 }, 'saved'],
  [{ name: 'Three' }, 'while you were editing it (name)'],
])('after a change of %o between its reading and its write, it looks again', async (change, outcome) => {
  show(opened)
  submitEditing(beginEditing())
  let present = { result: opened, etag: '"first"' }
  const send = ({ method, headers }: Request) => {
    const { result, etag } = present
    present = { result: { ...opened, ...change }, etag: '"second"' }
    if (method === 'GET') return Promise.resolve(Response.json({ result }, { headers: { ETag: etag } }))
    return Promise.resolve(headers.get('If-Match') === etag ? new Response('saved') : new Response('', { status: 412 }))
  }
  const request = new Request(`${LIST}/a`, { method: 'PATCH', body: JSON.stringify({ name: 'Two' }) })
  expect(await (await sendEdit(request, send)).text()).toContain(outcome)
})
