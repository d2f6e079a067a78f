import punycode from 'punycode/punycode.js'

const LETTERS_AND_DIGITS = /^(?:(?!\p{Default_Ignorable_Code_Point})[\p{L}\p{M}\p{N}-])+$/u

function readableLabel(label: string): string {
  try {
    const decoded = punycode.toUnicode(label)
    return LETTERS_AND_DIGITS.test(decoded) && punycode.toASCII(decoded) === label ? decoded : label
  } catch {
    return label
  }
}

/** The Unicode form of a name. A label that is malformed, or hides invisible characters, stays as it is. */
export const readableName = (name: string) => name.split('.').map(readableLabel).join('.')

/** A name as it is written inside its zone: `www` for www.example.com, and `@` for the zone itself. */
export function relativeName(name: string, zone: string): string {
  if (name === zone) return '@'
  const relative = name.endsWith(`.${zone}`) ? name.slice(0, -zone.length - 1) : name
  // example.com.example.com would otherwise be read back as the zone itself.
  return `.${relative}`.endsWith(`.${zone}`) ? name : relative
}

/** People paste whole URLs where a domain is asked for. */
export const typedDomain = (text: string) =>
  text
    .trim()
    .replace(/^https?:\/\/([^/?#:]*).*$/i, '$1')
    .replace(/\.$/, '')

/** From a list with any usual separator, each once. */
export const typedDomains = (text: string) => [
  ...new Set(
    text
      .split(/[\s,;]+/)
      .filter(Boolean)
      .map(typedDomain),
  ),
]
