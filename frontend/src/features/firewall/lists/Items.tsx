import { Button, Group, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ListPlus } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import type { OwnOrganization } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { DomainName } from '@/ui/DomainName'
import { Empty } from '@/ui/Empty'
import { count, number } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { ModuleBody } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { NoRows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { useListing } from '@/ui/useListing'

import { describeRedirect, kinds, type ListItem, type RuleList, valueOf } from './kinds'
import classes from './Lists.module.css'
import { ITEMS, ITEMS_PER_PAGE, itemsQuery, listPath } from './queries'
import { RedirectDialog } from './RedirectDialog'

interface Props {
  organization: OwnOrganization
  list: RuleList
  mayEdit: boolean
}

export function Items({ organization, list, mayEdit }: Props) {
  const { search, narrow } = useListing()
  // The API pages forwards only, so the way back is remembered.
  const [place, setPlace] = useState<{ search?: string; cursors: string[] }>({ search, cursors: [] })
  if (place.search !== search) setPlace({ search, cursors: [] })
  const { cursors } = place
  const [edited, edit] = useState<ListItem>()
  const items = useQuery(itemsQuery(organization.id, list.id, { search, cursor: cursors.at(-1) }))
  const back = () => setPlace({ search, cursors: cursors.slice(0, -1) })
  // Removing a page's last item would otherwise leave an empty page.
  if (cursors.length > 0 && !items.isPlaceholderData && items.data?.result.length === 0) back()

  if (list.num_items === 0) {
    return (
      <Empty icon={ListPlus} title="No items yet">
        Type a few, or upload a file of thousands.
      </Empty>
    )
  }
  const params = listPath(organization.id, list.id)
  return (
    <>
      <ModuleBody>
        <div>
          <SearchBox label={kinds[list.kind].search} value={search} onChange={(text) => narrow({ search: text })} />
        </div>
      </ModuleBody>
      <Loaded query={items} what="the items">
        {({
          result,
          result_info: {
            cursors: { after },
          },
        }) => {
          if (result.length === 0) return <NoRows>No item matches.</NoRows>
          const isPaged = cursors.length > 0 || !!after
          const first = cursors.length * ITEMS_PER_PAGE + 1
          const span = `${number(first)}–${number(first + result.length - 1)} of `
          const total = search
            ? isPaged
              ? 'those that match'
              : `${count(result.length, 'item')} found`
            : count(list.num_items, 'item')
          return (
            <>
              <ul className={classes.items} aria-label="Items">
                {result.map((item) => (
                  <li key={item.id}>
                    <code>
                      {item.redirect ? valueOf(item) : <DomainName name={valueOf(item)} />}
                      {item.hostname?.exclude_exact_hostname === false && ` and ${valueOf(item).slice(2)}`}
                    </code>
                    <bdi className={classes.comment}>
                      {[item.redirect && describeRedirect(item.redirect), item.comment].filter(Boolean).join(' · ')}
                    </bdi>
                    {mayEdit && (
                      <Group gap="xs" className={classes.actions}>
                        {item.redirect && <RowButton verb="Edit" subject={valueOf(item)} onClick={() => edit(item)} />}
                        <ConfirmedButton
                          organization={organization}
                          verb="Remove"
                          subject={valueOf(item)}
                          send={() => answer(api.DELETE(ITEMS, { params, body: { items: [{ id: item.id }] } }))}
                        >
                          The rules that use {list.name} follow at once.
                        </ConfirmedButton>
                      </Group>
                    )}
                  </li>
                ))}
              </ul>
              <Group justify="space-between" className={classes.pager}>
                <Text size="sm" c="dimmed" aria-live="polite">
                  {isPaged && span}
                  {total}
                </Text>
                {isPaged && (
                  <Group gap="xs" component="nav" aria-label="Pages of items">
                    <Button size="xs" variant="default" disabled={cursors.length === 0} onClick={back}>
                      Previous
                    </Button>
                    <Button
                      size="xs"
                      variant="default"
                      disabled={!after}
                      onClick={() =>
                        after && !items.isPlaceholderData && setPlace({ search, cursors: [...cursors, after] })
                      }
                    >
                      Next
                    </Button>
                  </Group>
                )}
              </Group>
            </>
          )
        }}
      </Loaded>
      {edited && (
        <RedirectDialog organization={organization} list={list} item={edited} onClose={() => edit(undefined)} />
      )}
    </>
  )
}
