/** Cuts an expression up for colouring and completion. Only the API says what it means. */

const kinds = ['string', 'list', 'number', 'keyword', 'function', 'field', 'symbol'] as const

export interface Token {
  kind: (typeof kinds)[number]
  text: string
  from: number
  to: number
}

const KEYWORDS = 'not|and|xor|or|in|eq|ne|lt|le|gt|ge|contains|matches|strict|wildcard|bitwise_and|true|false'

const TOKEN = new RegExp(
  [
    String.raw`(?<string>r(?<hashes>#{0,255})".*?(?:"\k<hashes>|$)|"(?:[^"\\]|\\.?)*"?)`,
    String.raw`(?<list>\$[\w.]*)`,
    String.raw`(?<number>(?:-?\d|[\dA-Fa-f]*:)[\w:./%-]*)`,
    String.raw`(?<keyword>(?:${KEYWORDS})(?![\w.])|[=!<>]=|&&|\|\||\^\^|[<>~!&])`,
    String.raw`(?<function>[A-Za-z_][\w.]*(?=\())`,
    String.raw`(?<field>[A-Za-z_][\w.]*)`,
    String.raw`(?<symbol>\S)`,
  ].join('|'),
  'gsu',
)

export const tokenize = (text: string): Token[] =>
  Array.from(text.matchAll(TOKEN), ({ 0: found, index, groups }) => ({
    kind: kinds.find((kind) => groups?.[kind] !== undefined) ?? 'symbol',
    text: found,
    from: index,
    to: index + found.length,
  }))
