import { Copyable } from '@/ui/Copyable'

import { useOrganization } from './useOrganization'

export function SettingsPage() {
  return <Copyable label="account ID" text={useOrganization().id} />
}
