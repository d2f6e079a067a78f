import type { BalancerDraft } from './queries'

export const policies = {
  off: 'Failover in order',
  random: 'At random, by weight',
  least_outstanding_requests: 'To the least busy',
  geo: 'By the visitor’s country',
}

export function policyOf({ steering_policy, country_pools }: BalancerDraft): keyof typeof policies {
  if (steering_policy !== '') return steering_policy
  return Object.keys(country_pools).length > 0 ? 'geo' : 'off'
}

export interface CountryRow {
  /** Codes, as typed. */
  countries: string
  pools: string[]
}

/** Countries with the same pools share a row. */
export function countryRows(countryPools: BalancerDraft['country_pools']): CountryRow[] {
  const rows = new Map<string, CountryRow>()
  for (const [country, pools] of Object.entries(countryPools)) {
    const earlier = rows.get(pools.join())
    rows.set(pools.join(), { countries: earlier ? `${earlier.countries}, ${country}` : country, pools })
  }
  return [...rows.values()]
}

export const codesOf = ({ countries }: CountryRow) =>
  countries
    .toUpperCase()
    .split(/[\s,;]+/)
    .filter(Boolean)

export const countryPoolsOf = (rows: CountryRow[]) =>
  Object.fromEntries(rows.flatMap((row) => codesOf(row).map((code) => [code, row.pools])))
