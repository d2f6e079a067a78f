import { Button, Checkbox, Group, List, Stack, Text } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'

import { useSave } from '@/features/changes/useSave'
import { count, number } from '@/ui/format'
import { Notice } from '@/ui/Notice'

import { Diffs } from './Diffs'
import { Loading } from './Loading'
import type { Preview, WayBack } from './queries'

const productNames: Record<string, string> = {
  analytics: 'Analytics',
  balancing: 'Load balancers',
  caching: 'Cache settings',
  delivery: 'Delivery',
  dns: 'DNS',
  firewall: 'Firewall settings and access rules',
  marketplace: 'Apps',
  rules: 'Rules',
  spectrum: 'Spectrum',
  tls: 'SSL/TLS',
  traffic: 'Page rules',
  zones: 'Pause and setup',
}

interface Props {
  accountId: string
  way: WayBack
  onBack: () => void
  onDone: () => void
  /** What is about to happen. */
  children: ReactNode
}

/** What an undo or a restore would do, and the button that does it. */
export function Reversal({ accountId, way, onBack, onDone, children }: Props) {
  const [leftOut, setLeftOut] = useState<string[]>([])
  const preview = useQuery({
    queryKey: ['reversal', ...way.key, leftOut],
    queryFn: () => way.preview(leftOut),
    placeholderData: keepPreviousData,
    // What is on show must be what was read: it changes only when its reader asks.
    staleTime: Infinity,
    gcTime: 0,
  })
  const save = useSave({
    organization: { id: accountId },
    send: (previewed: Preview) => way.send(leftOut, previewed),
    summary: ({ summary }) => summary,
    onSaved: onDone,
    onError: () => void preview.refetch(),
  })
  const { data } = preview
  const isBlocked = !data || !!data.refusal || preview.isFetching
  return (
    <Stack fz="sm" gap="sm" style={{ overflowWrap: 'anywhere' }}>
      <div>{children}</div>
      <Loading query={preview} what="the preview" />
      {data && way.isDivisible && (data.products.length > 1 || leftOut.length > 0) && (
        <Products products={data.products} leftOut={leftOut} onChange={setLeftOut} />
      )}
      {data && <Outcome preview={data} />}
      {save.error && save.error.message !== data?.refusal?.message && <Notice tone="bad">{save.error.message}</Notice>}
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onBack} autoFocus>
          Cancel
        </Button>
        <Button loading={save.isPending} disabled={isBlocked} onClick={() => data && save.mutate(data)}>
          {way.action}
        </Button>
      </Group>
    </Stack>
  )
}

interface ProductsProps {
  products: Preview['products']
  leftOut: string[]
  onChange: (leftOut: string[]) => void
}

function Products({ products, leftOut, onChange }: ProductsProps) {
  const ids = products.map(({ id }) => id)
  return (
    <Checkbox.Group
      label="What to restore"
      value={ids.filter((id) => !leftOut.includes(id))}
      onChange={(chosen) => onChange(ids.filter((id) => !chosen.includes(id)))}
    >
      <Group gap="xs" mt={6} style={{ columnGap: 20 }}>
        {products.map((product) => (
          <Checkbox
            key={product.id}
            value={product.id}
            label={`${productNames[product.id] ?? product.id} (${number(product.count)})`}
          />
        ))}
      </Group>
    </Checkbox.Group>
  )
}

function Outcome({ preview }: { preview: Preview }) {
  const { refusal, warnings, left_out, left_out_count, edits, total_count } = preview
  return (
    <>
      {refusal && <Notice tone="bad">{refusal.message}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {left_out_count > 0 && (
        <Notice tone="warning" title={`${count(left_out_count, 'thing')} cannot be set back`}>
          <List size="sm">
            {left_out.map(({ description, reason }, position) => (
              <List.Item key={position}>
                {description} {reason}
              </List.Item>
            ))}
          </List>
        </Notice>
      )}
      {total_count > 0 ? (
        <Diffs edits={edits} total={total_count} />
      ) : (
        !refusal && <Text size="sm">No record, setting or rule differs.</Text>
      )}
    </>
  )
}
