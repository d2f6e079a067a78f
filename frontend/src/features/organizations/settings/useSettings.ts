import { api, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { may } from '@/api/permissions'
import type { Organization } from '@/api/types'

import { accountPath } from '../queries'
import { useWrite } from '../useWrite'

/** Saves one module's part of an organization. The API leaves every other setting as it is. */
export function useSettings(
  organization: Organization,
  part: Partial<Pick<Organization, 'name' | 'settings'>>,
  summary: string,
) {
  const body = { name: organization.name, ...part }
  const save = useWrite({
    send: () => result(api.PUT('/accounts/{account_id}', { params: accountPath(organization.id), body })),
    summary: () => summary,
  })
  const path = `/accounts/${organization.id}`
  const calls: ApiCall[] = [
    { title: 'Get the settings', path },
    { title: 'Save these', method: 'PUT', path, json: body },
  ]
  return { save, calls, mayEdit: may(organization, 'organization:edit') }
}
