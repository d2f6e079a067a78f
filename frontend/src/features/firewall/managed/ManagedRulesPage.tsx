export function ManagedRulesPage() {
  return null
}
