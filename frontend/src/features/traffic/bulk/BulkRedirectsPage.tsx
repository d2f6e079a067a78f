import { ListsModule } from '@/features/firewall/lists/ListsPage'
import { ofRedirects } from '@/features/firewall/lists/shelves'
import { EditPermission } from '@/features/firewall/owner'
import { BULK_REDIRECTS } from '@/features/firewall/phases'
import type { Guest } from '@/features/firewall/rules/guest'
import { useRuleSearch } from '@/features/firewall/rules/search'

import { PhasePage } from '../PhasePage'
import { BulkFields } from './BulkFields'

const bulkRules: Guest = {
  blank: { expression: 'true', action: 'redirect', enabled: true },
  templates: [],
  describe: ({ from_list: list }) => `Redirects by the list ${list?.name ?? ''}`,
  Fields: BulkFields,
}

export function BulkRedirectsPage() {
  const { edit } = useRuleSearch()
  return (
    <EditPermission.Provider value={ofRedirects.edit}>
      {!edit && (
        <ListsModule
          shelf={ofRedirects}
          title="Lists of redirects"
          description="Old addresses and their new ones, for all the sites of this organization."
          hint="When a site moves, upload its old and new addresses as a CSV file."
          help={
            <p>
              A list holds up to 250,000 redirects, and does nothing until a rule uses it. If several fit an address,
              the longest path wins, then the longest host, and then the one with a scheme.
            </p>
          }
        />
      )}
      <PhasePage
        phase={BULK_REDIRECTS}
        guest={bulkRules}
        title="Bulk redirect rules"
        description="Each puts one list to use. The first list that has the address answers."
        help={
          <p>
            Bulk redirects apply to proxied names, after a site’s own redirects and page rules, and before its rewrites
            and its firewall.
          </p>
        }
      />
    </EditPermission.Provider>
  )
}
