export function CustomRulesPage() {
  return null
}

export function RateLimitsPage() {
  return null
}
