import { expect, test } from 'vitest'

import { lookOf, recordsToAdd } from './packProgress'

const smooth = { validation_errors: [], validation_records: [] }
const failed = { ...smooth, validation_errors: [{ message: 'A CAA record bars our authority.' }] }
const cname = { cname: '_acme-challenge.example.com', cname_target: 'id.dcv.example.net' }

test('a pack looks well only when the edges serve it and nothing has failed', () => {
  expect(lookOf({ ...smooth, status: 'active' }).tone).toBe('good')
  expect(lookOf({ ...smooth, status: 'pending_deployment' }).tone).toBe('info')
  expect(lookOf({ ...failed, status: 'active' })).toEqual({ tone: 'warning', label: 'Active, not renewed' })
  expect(lookOf({ ...failed, status: 'pending_validation' })).toEqual({ tone: 'bad', label: 'Not issued' })
})

test('the owner is asked only for the CNAMEs that are missing', () => {
  const pack: Parameters<typeof lookOf>[0] = {
    ...failed,
    status: 'pending_validation',
    validation_records: [
      { ...cname, status: 'pending' },
      { ...cname, cname: '_acme-challenge.deep.example.com', status: 'active' },
      { txt_name: cname.cname, txt_value: 'answered by the edges', status: 'pending' },
    ],
  }
  expect(recordsToAdd(pack)).toEqual([{ name: cname.cname, target: cname.cname_target }])
  expect(lookOf(pack).label).toBe('Needs a DNS record')
})
