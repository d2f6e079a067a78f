export function ZoneAccessRulesPage() {
  return null
}

export function OrganizationAccessRulesPage() {
  return null
}
