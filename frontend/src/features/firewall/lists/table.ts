/** Splits pasted text or a file into rows and cells. */

import Papa from 'papaparse'

import { number } from '@/ui/format'

export interface Row {
  line: number
  cells: string[]
}

const DELIMITERS = [',', ';', '\t', '|']
const SAMPLED_ROWS = 100
const COMMENT_LINE = /^[ \t]*(?:#|\/\/|```).*|^[ \t]*; .*/gm

export const refusal = (line: number, cause: string) => new Error(`Line ${number(line)}: ${cause}`)

function rowsOf(text: string, delimiter: string, preview = 0) {
  const rows: Row[] = []
  let line = 1
  let unclosed: number | undefined
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step: ({ data, errors }, parser) => {
      if (errors.length > 0) unclosed ??= line
      const cells = data.map((cell) => cell.replace(/[\u200b\ufeff]/g, '').trim())
      if (cells.some(Boolean)) rows.push({ line, cells })
      line += data.join('').split('\n').length
      if (rows.length === preview && preview > 0) parser.abort()
    },
  })
  return { rows, unclosed }
}

/** The one that most often leaves an item alone in its cell. Papa Parse's own guess needs rows of equal length. */
function delimiterOf(text: string, isItem: (cell: string) => boolean) {
  const scores = DELIMITERS.map(
    (delimiter) => rowsOf(text, delimiter, SAMPLED_ROWS).rows.filter(({ cells }) => cells.some(isItem)).length,
  )
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ','
}

/** Throws an error that names the line. */
export function readTable(given: string, isItem: (cell: string) => boolean) {
  const text = given.replace(/\r\n?/g, '\n').replace(COMMENT_LINE, '')
  const garbled = text.search(/[\0\ufffd]/)
  if (garbled >= 0) {
    const line = text.slice(0, garbled).split('\n').length
    throw refusal(line, 'This is not text in UTF-8. In a spreadsheet, save the file as “CSV UTF-8”.')
  }
  const delimiter = delimiterOf(text, isItem)
  const { rows, unclosed } = rowsOf(text, delimiter)
  if (unclosed) throw refusal(unclosed, 'A quotation mark is not closed, or text follows the closing one.')
  return { rows, delimiter }
}
