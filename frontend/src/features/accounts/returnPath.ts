/** Where to go after signing in: a path of this dashboard, never another site. */
export function returnPath(next: string | undefined): string {
  const isOwnPath = next !== undefined && /^\/(?![/\\])\S*$/.test(next)
  return isOwnPath && !next.startsWith('/sign-in') ? next : '/'
}
