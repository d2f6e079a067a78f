import { readFileSync } from 'node:fs'

import { expect, test } from 'vitest'

import { isMet } from './conditions'
import type { OptionField, Options } from './values'

type Case = OptionField['show_if'][number] & { options: Options; indexes?: number[]; holds: boolean }

const file = new URL('../../../../../backend/selvedge/marketplace/options/tests/show_if_cases.json', import.meta.url)

// oxlint-disable-next-line typescript/no-unsafe-assignment -- the backend's own cases
const cases: Case[] = JSON.parse(readFileSync(file, 'utf8'))

test.each(cases)(
  '$path $op $value in $options: $holds, as the API has it',
  ({ options, indexes = [], holds, ...condition }) => {
    expect(isMet(condition, options, indexes)).toBe(holds)
  },
)
