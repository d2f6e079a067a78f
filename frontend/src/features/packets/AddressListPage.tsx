import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { ListPlus, Plus } from 'lucide-react'

import { answer, api } from '@/api/client'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { ItemsDialog } from '@/features/firewall/lists/ItemsDialog'
import classes from '@/features/firewall/lists/Lists.module.css'
import type { Entry } from '@/features/firewall/lists/reading'
import { Empty } from '@/ui/Empty'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Pager } from '@/ui/Pager'
import { NoRows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { useListing } from '@/ui/useListing'

import { addressesQuery, type ListName, listPath } from './queries'

const wording = {
  block: {
    title: 'Block list',
    description: 'Sources whose packets to DNS, HTTP, HTTPS and Spectrum are dropped, for every site.',
    removal: 'Its packets pass again at once, unless a wider range blocks them.',
  },
  allow: {
    title: 'Allow list',
    description: 'Sources that wider blocks, signatures and packet rates leave alone.',
    removal: 'The block list, the signatures and the packet rates apply to it again at once.',
  },
}

const help = (
  <>
    <p>
      Of the ranges on the two lists that hold a packet’s source, the narrowest decides. One that is on both is allowed.
      Search for an address to see the ranges that hold it.
    </p>
    <p>
      Paste addresses or upload a file, with one a line and perhaps a comment after it. A CSV file may have a header and
      other columns. All of them are saved, or none.
    </p>
  </>
)

export const BlockListPage = () => <AddressList name="block" />
export const AllowListPage = () => <AddressList name="allow" />

function AddressList({ name }: { name: ListName }) {
  const [isAdding, adding] = useDisclosure()
  const { title, description } = wording[name]
  const size = useQuery(addressesQuery(name, {})).data?.result_info.total_count
  const path = listPath(name)
  const send = (entries: Entry[], replaces: boolean) => {
    const body = entries.map(({ value, comment }) => ({ ip: value, ...(comment && { comment }) }))
    return answer(replaces ? api.PUT(path, { body }) : api.POST(path, { body }))
  }
  const json = [{ ip: '192.0.2.0/24', comment: 'Why it is here' }]
  return (
    <Module
      title={title}
      description={description}
      control={
        <Button leftSection={<Plus size={16} />} onClick={adding.open}>
          Add addresses
        </Button>
      }
      help={help}
      api={[
        { title: 'Read the list', path },
        { title: 'Add to it', method: 'POST', path, json },
        { title: 'Replace it', method: 'PUT', path, json },
      ]}
    >
      {size === 0 ? (
        <Empty icon={ListPlus} title="No addresses yet">
          Type a few, or upload a file of thousands.
        </Empty>
      ) : (
        <Addresses name={name} />
      )}
      {isAdding && (
        <ItemsDialog
          list={{ name: `the ${name} list`, kind: 'ip', num_items: size ?? 0 }}
          target={{ platform: true }}
          send={send}
          onClose={adding.close}
        />
      )}
    </Module>
  )
}

function Addresses({ name }: { name: ListName }) {
  const { search, page, narrow, turnTo } = useListing()
  const addresses = useQuery(addressesQuery(name, { search, page }))
  return (
    <>
      <ModuleBody>
        <div>
          <SearchBox
            label="Search by address or comment"
            value={search}
            onChange={(text) => narrow({ search: text })}
          />
        </div>
      </ModuleBody>
      <Loaded query={addresses} what="the addresses">
        {({ result, result_info }) =>
          result_info.total_count === 0 ? (
            <NoRows>No item matches.</NoRows>
          ) : (
            <>
              <ul className={classes.items} aria-label="Addresses">
                {result.map(({ id, ip, comment }) => (
                  <li key={id}>
                    <code>{ip}</code>
                    <bdi className={classes.comment}>{comment}</bdi>
                    <ConfirmedButton
                      platform
                      verb="Remove"
                      subject={ip}
                      send={() => answer(api.DELETE(listPath(name), { body: [{ ip }] }))}
                    >
                      {wording[name].removal}
                    </ConfirmedButton>
                  </li>
                ))}
              </ul>
              <Pager info={result_info} noun="item" onChange={turnTo} />
            </>
          )
        }
      </Loaded>
    </>
  )
}
