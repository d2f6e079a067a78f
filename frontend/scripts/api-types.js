// Writes the client's types from an OpenAPI document, or with --check says whether they are up to date.
import { readFileSync, writeFileSync } from 'node:fs'
import process from 'node:process'
import { pathToFileURL, URL } from 'node:url'
import { parseArgs } from 'node:util'

import openapiTypes, { astToString, COMMENT_HEADER } from 'openapi-typescript'
import ts from 'typescript'

const output = new URL('../src/api/schema.gen.ts', import.meta.url)

function fail(message) {
  process.stderr.write(`${message}\n`)
  process.exit(1)
}

const { values, positionals } = parseArgs({ options: { check: { type: 'boolean' } }, allowPositionals: true })
if (positionals.length !== 1) fail('Give the path of the OpenAPI document.')

const nodes = await openapiTypes(pathToFileURL(positionals[0]), {
  defaultNonNullable: false,
  transform: ({ format }) => (format === 'binary' ? ts.factory.createTypeReferenceNode('Blob') : undefined),
})
const types = COMMENT_HEADER + astToString(nodes)

if (!values.check) writeFileSync(output, types)
else if (readFileSync(output, 'utf8') !== types) fail('src/api/schema.gen.ts is out of date: run `make api-client`.')
