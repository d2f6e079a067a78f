export function FirewallSettingsPage() {
  return null
}
