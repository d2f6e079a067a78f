import { Group, Pagination, Text } from '@mantine/core'
import { useEffect, useRef } from 'react'

import type { PageInfo } from '@/api/types'

import { count, number } from './format'

interface Props {
  info: PageInfo
  noun: string
  onChange: (page: number, options?: { replace: boolean }) => void
}

export function Pager({ info, noun, onChange }: Props) {
  const bar = useRef<HTMLDivElement>(null)
  const lastPage = Math.max(info.total_pages, 1)
  const isPastTheEnd = info.page > lastPage
  // Deleting a page's last row, or following an old link, would otherwise leave an empty page, here or for Back.
  useEffect(() => {
    if (isPastTheEnd) onChange(lastPage, { replace: true })
  }, [isPastTheEnd, lastPage, onChange])
  if (info.count === 0) return null

  const first = (info.page - 1) * info.per_page + 1
  const total = count(info.total_count, noun)
  const turnTo = (page: number) => {
    onChange(page)
    // The next page is read from its first row, which may be far above.
    const list = bar.current?.parentElement
    if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView()
  }
  return (
    <Group ref={bar} justify="space-between" px="var(--gutter)" py="xs" style={{ borderTop: '1px solid var(--line)' }}>
      <Text size="sm" c="dimmed" aria-live="polite">
        {lastPage > 1 ? `${number(first)}–${number(first + info.count - 1)} of ${total}` : total}
      </Text>
      {lastPage > 1 && (
        <nav aria-label={`Pages of ${noun}s`}>
          <Pagination
            size={28}
            styles={{ control: { fontSize: 'var(--mantine-font-size-sm)' } }}
            gap={4}
            total={lastPage}
            value={info.page}
            onChange={turnTo}
            getItemProps={(page) => ({ 'aria-label': `Page ${page}` })}
            getControlProps={(control) => ({ 'aria-label': `Go to the ${control} page` })}
          />
        </nav>
      )}
    </Group>
  )
}

/** Pages a list that is in memory already, as the API would. */
export function pageOf<Item>(all: Item[], page = 1, size = 20): { items: Item[]; info: PageInfo } {
  const items = all.slice((page - 1) * size, page * size)
  const total_pages = Math.ceil(all.length / size)
  return { items, info: { page, per_page: size, count: items.length, total_count: all.length, total_pages } }
}
