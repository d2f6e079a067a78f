import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Download, ScrollText, SearchX } from 'lucide-react'

import { API_ROOT, queryString } from '@/api/curl'
import { Empty } from '@/ui/Empty'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Pager } from '@/ui/Pager'

import { AuditTable } from './AuditTable'
import { type AuditFilter, filterQuery, isFiltered } from './filter'
import { Filters } from './Filters'
import { auditQuery } from './queries'

const help = (
  <>
    <p>
      Each line is one thing added, changed or deleted, or an event such as a sign-in. Open it to see the values before
      and after. Secrets are never recorded, and nobody can edit or remove a line.
    </p>
    <p>
      Personal events are what members do to their own sign-in, profile and tokens. Their organizations see that these
      happened, without the private details.
    </p>
  </>
)

interface Props {
  /** Without one, it is the user's own log. */
  accountId?: string
  filter: AuditFilter
  onFilter: (filter: AuditFilter) => void
}

export function AuditLog({ accountId, filter, onFilter }: Props) {
  const lines = useQuery(auditQuery(accountId, filter))
  const path = accountId ? `/accounts/${accountId}/audit_logs` : '/user/audit_logs'
  const query = { ...filterQuery(filter), hide_user_logs: filter.members && 'true' }
  const exportQuery = { ...query, export: 'true' }
  const nothing = isFiltered(filter) ? (
    <Empty
      icon={SearchX}
      title="No line matches"
      actions={
        <Button variant="default" onClick={() => onFilter({})}>
          Clear the filters
        </Button>
      }
    >
      Email addresses and sites must be given in full.
    </Empty>
  ) : (
    <Empty icon={ScrollText} title="Nothing has happened yet">
      Every change will have a line here.
    </Empty>
  )
  return (
    <Module
      title={accountId ? 'Audit log' : 'Your activity'}
      description={
        accountId
          ? 'Who changed what, with which key, and from where.'
          : 'Your sign-ins, and changes to your profile, factors and tokens.'
      }
      control={
        // A link, so that the browser writes a large log to disk as it arrives.
        <Button
          component="a"
          download
          href={API_ROOT + path + queryString(exportQuery)}
          variant="default"
          leftSection={<Download size={15} />}
        >
          Export CSV
        </Button>
      }
      help={help}
      api={[
        { title: 'List these lines', path, query },
        { title: 'Export them as CSV', path, query: exportQuery },
      ]}
    >
      <ModuleBody>
        <Filters
          filter={filter}
          isPersonal={!accountId}
          onChange={(changed) => onFilter({ ...filter, ...changed, page: undefined })}
        />
      </ModuleBody>
      <Loaded query={lines} what="the log" rows={6}>
        {({ result, result_info }) =>
          result_info.total_count === 0 ? (
            nothing
          ) : (
            <>
              <AuditTable lines={result} />
              <Pager info={result_info} noun="line" onChange={(page) => onFilter({ ...filter, page })} />
            </>
          )
        }
      </Loaded>
    </Module>
  )
}
