// Runs the suite that is installed in the first argument against the URL in the second, and prints each test's outcome.
// As on the suite's own pages, a test counts only if those that it depends on have passed.

import { createRequire } from 'node:module'

const [suite, base] = process.argv.slice(2)
const { getResults, runTests } = await import(`${suite}/client/runner.mjs`)
const { default: groups } = await import(`${suite}/tests/index.mjs`)

await runTests(groups, createRequire(`${suite}/`)('node-fetch'), false, base)

const results = getResults()
const tests = new Map(groups.flatMap((group) => group.tests).map((test) => [test.id, test]))

function fault(id) {
  const failed = tests.get(id).depends_on?.find(fault)
  if (failed) return `It depends on ${failed}`
  return results[id] === true ? null : (results[id]?.[1] ?? 'It was not run')
}

const outcomes = Object.keys(results).map((id) => ({ id, kind: tests.get(id).kind ?? 'required', fault: fault(id) }))
console.log(JSON.stringify(outcomes))
