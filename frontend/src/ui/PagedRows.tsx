import type { UseQueryResult } from '@tanstack/react-query'
import { type ComponentProps, Fragment, type ReactNode } from 'react'

import type { PageInfo } from '@/api/types'

import { Loaded } from './Loaded'
import { Pager } from './Pager'
import { Rows } from './Rows'

interface Props<Item> {
  query: UseQueryResult<{ result: Item[]; result_info: PageInfo }>
  noun: string
  row: (item: Item) => ReactNode
  empty: ReactNode
  onPage: ComponentProps<typeof Pager>['onChange']
}

/** One page of an API list, in all its states. */
export function PagedRows<Item extends { id: string }>({ query, noun, row, empty, onPage }: Props<Item>) {
  return (
    <Loaded query={query} what={`${noun}s`}>
      {({ result, result_info }) =>
        result_info.total_count === 0 ? (
          empty
        ) : (
          <>
            <Rows label={`${noun}s`}>
              {result.map((item) => (
                <Fragment key={item.id}>{row(item)}</Fragment>
              ))}
            </Rows>
            <Pager info={result_info} noun={noun} onChange={onPage} />
          </>
        )
      }
    </Loaded>
  )
}
