import { Button, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { List, Plus } from 'lucide-react'
import { type ReactNode } from 'react'

import { may } from '@/api/permissions'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Empty } from '@/ui/Empty'
import { count } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { pageOf, Pager } from '@/ui/Pager'
import { NoRows, Row, Rows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { Status } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { kinds, type RuleList } from './kinds'
import { NewList } from './listDialogs'
import { listsQuery } from './queries'
import { ofFirewall, type Shelf, shelfOf } from './shelves'

const help = (
  <p>
    A list does nothing by itself. Rules of the organization and of all its sites use it by name, as in{' '}
    <code>ip.src in $office</code>, and follow each edit of its items at once. A list holds up to 250,000 items.
  </p>
)

export function ListsPage() {
  return (
    <ListsModule
      shelf={ofFirewall}
      title="Lists"
      description="Named sets of addresses, AS numbers or host names, for firewall rules to share."
      hint="Keep your offices or a blocklist in one place, however many rules need them."
      help={help}
    />
  )
}

interface Props {
  shelf: Shelf
  title: string
  description: string
  /** Shown while there are none. */
  hint: string
  help: ReactNode
}

export function ListsModule({ shelf, hint, ...texts }: Props) {
  const organization = useOrganization()
  const lists = useQuery({
    ...listsQuery(organization.id),
    select: (all) => all.filter(({ kind }) => shelfOf(kind) === shelf),
  })
  const [isCreating, dialog] = useDisclosure()
  const path = `/accounts/${organization.id}/rules/lists`
  return (
    <Module
      {...texts}
      control={
        may(organization, shelf.edit) ? (
          <Button leftSection={<Plus size={16} />} onClick={dialog.open}>
            Create a list
          </Button>
        ) : (
          <Locked>Your roles do not let you change this.</Locked>
        )
      }
      api={[
        { title: 'Read the lists', path },
        { title: 'Create one', method: 'POST', path, json: { name: 'office', kind: shelf.kinds[0] } },
      ]}
    >
      <Loaded query={lists} what="lists">
        {(all) =>
          all.length > 0 ? (
            <Lists accountId={organization.id} all={all} />
          ) : (
            <Empty icon={List} title="No lists yet">
              {hint}
            </Empty>
          )
        }
      </Loaded>
      {isCreating && <NewList shelf={shelf} organization={organization} onClose={dialog.close} />}
    </Module>
  )
}

function Lists({ accountId, all }: { accountId: string; all: RuleList[] }) {
  const { search, page, narrow, turnTo } = useListing()
  const wanted = search?.toLowerCase().replace(/^\$/, '') ?? ''
  const found = all.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted))
  const { items, info } = pageOf(found, page)
  return (
    <>
      <ModuleBody>
        <div>
          <SearchBox label="Search lists" value={search} onChange={(text) => narrow({ search: text })} />
        </div>
      </ModuleBody>
      {found.length === 0 && <NoRows>No list matches.</NoRows>}
      <Rows label="Lists">
        {items.map(({ id, name, kind, description, num_items, num_referencing_filters: uses }) => (
          <Row
            key={id}
            icon={<List size={17} />}
            title={
              <Link to={shelfOf(kind).page} params={{ accountId, listId: id }}>
                {name}
              </Link>
            }
            detail={[kinds[kind].label, description].filter(Boolean).join(' · ')}
            aside={
              <>
                <Text size="sm">{count(num_items, 'item')}</Text>
                <Status
                  tone={uses > 0 ? 'info' : 'neutral'}
                  label={uses > 0 ? `In ${count(uses, 'rule')}` : 'Not in use'}
                />
              </>
            }
          />
        ))}
      </Rows>
      <Pager info={info} noun="list" onChange={turnTo} />
    </>
  )
}
