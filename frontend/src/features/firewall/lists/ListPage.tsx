import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'
import { ArrowLeft, Plus } from 'lucide-react'
import { useState } from 'react'

import { may } from '@/api/permissions'
import type { OwnOrganization } from '@/api/types'
import { useOrganization } from '@/features/organizations/useOrganization'
import { ButtonLink } from '@/ui/ButtonLink'
import { count } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'

import { AddItems } from './AddItems'
import { Items } from './Items'
import { kinds, newItem, type RuleList, usageOf } from './kinds'
import { DeleteList, DescribeList } from './listDialogs'
import { listQuery } from './queries'
import { RedirectDialog } from './RedirectDialog'
import { ofFirewall, shelfOf } from './shelves'

const dialogs = { add: AddItems, redirect: RedirectDialog, describe: DescribeList, delete: DeleteList }

const help = (
  <>
    <p>
      Paste items or upload a file, with one item a line and perhaps a comment after it. A CSV file may have a header
      and other columns. Lines that start with <code>#</code> are passed over.
    </p>
    <p>All the items are saved, or none. One that is there already is not doubled, and takes the new comment.</p>
  </>
)

const helpForRedirects = (
  <>
    <p>
      A source is a host and a path, without a query. Paste or upload many as CSV, in the order of Cloudflare’s files or
      under a header that names the columns.
    </p>
    <p>All the items are saved, or none. A source that is there already takes the new target.</p>
  </>
)
const redirect = { source_url: 'example.com/about', target_url: 'https://example.com/team' }

export function ListPage() {
  const organization = useOrganization()
  const { listId = '' } = useParams({ strict: false })
  const list = useQuery(listQuery(organization.id, listId))
  return (
    <>
      <div>
        <ButtonLink
          variant="subtle"
          size="compact-sm"
          leftSection={<ArrowLeft size={15} />}
          to={(list.data ? shelfOf(list.data.kind) : ofFirewall).index}
          params={{ accountId: organization.id }}
          activeOptions={{ exact: true }}
        >
          All lists
        </ButtonLink>
      </div>
      <Loaded query={list} what="the list">
        {(loaded) => <OneList organization={organization} list={loaded} />}
      </Loaded>
    </>
  )
}

function OneList({ organization, list }: { organization: OwnOrganization; list: RuleList }) {
  const [open, setOpen] = useState<keyof typeof dialogs>()
  const Dialog = open && dialogs[open]
  const { kind, description, num_referencing_filters: uses } = list
  const mayEdit = may(organization, shelfOf(kind).edit)
  const path = `/accounts/${organization.id}/rules/lists/${list.id}/items`
  const [value = ''] = kinds[kind].example.split('\n')
  const isOfRedirects = kind === 'redirect'
  const json = [newItem(kind, { value, comment: 'Why it is here', ...(isOfRedirects && { redirect }) })]
  return (
    <Module
      title={list.name}
      description={
        <>
          {description && (
            <>
              <bdi>{description}</bdi>
              <br />
            </>
          )}
          {uses > 0 ? `In ${count(uses, 'rule')}` : 'No rule uses it yet'}
          {!isOfRedirects && (
            <>
              {' · '}
              <code>{usageOf(list)}</code>
            </>
          )}
        </>
      }
      control={
        mayEdit ? (
          <Group gap="xs">
            <Button variant="default" onClick={() => setOpen('describe')}>
              Describe
            </Button>
            <Button variant="default" c="var(--bad)" aria-label="Delete the list" onClick={() => setOpen('delete')}>
              Delete
            </Button>
            {isOfRedirects && (
              <Button variant="default" onClick={() => setOpen('add')}>
                Import
              </Button>
            )}
            <Button leftSection={<Plus size={16} />} onClick={() => setOpen(isOfRedirects ? 'redirect' : 'add')}>
              {isOfRedirects ? 'Add a redirect' : 'Add items'}
            </Button>
          </Group>
        ) : (
          <Locked>Your roles do not let you change this.</Locked>
        )
      }
      help={isOfRedirects ? helpForRedirects : help}
      api={[
        { title: 'Read the items', path },
        { title: 'Add some', method: 'POST', path, json },
        { title: 'Replace them all', method: 'PUT', path, json },
      ]}
    >
      <Items organization={organization} list={list} mayEdit={mayEdit} />
      {Dialog && <Dialog organization={organization} list={list} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}
