import { Button, UnstyledButton, VisuallyHidden } from '@mantine/core'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { Fragment, type ReactNode, useRef, useState } from 'react'

import { may } from '@/api/permissions'
import type { DnsRecord, Zone } from '@/api/types'
import { DomainName } from '@/ui/DomainName'
import { relativeName } from '@/ui/names'

import { EditRecord } from './EditRecord'
import type { Order, RecordFilter } from './filter'
import { ProxySwitch } from './ProxySwitch'
import { recordLabel } from './queries'
import classes from './RecordTable.module.css'
import { ttlLabel } from './ttl'

const columns: { order: Order; title: string }[] = [
  { order: 'type', title: 'Type' },
  { order: 'name', title: 'Name' },
  { order: 'content', title: 'Content' },
  { order: 'proxied', title: 'Proxy' },
  { order: 'ttl', title: 'TTL' },
]

type Sort = Pick<RecordFilter, 'order' | 'direction'>

interface Props {
  zone: Zone
  records: DnsRecord[]
  sort: Sort
  onSort: (sort: Sort) => void
}

export function RecordTable({ zone, records, sort, onSort }: Props) {
  const [editedId, setEditedId] = useState<string>()
  const table = useRef<HTMLTableElement>(null)
  const mayEdit = may(zone, 'dns_records:edit')
  const close = () => setEditedId(undefined)
  const afterDelete = () => {
    close()
    table.current?.focus({ preventScroll: true })
  }
  return (
    <table ref={table} className={classes.table} aria-label="DNS records" tabIndex={-1}>
      <thead>
        <tr>
          {columns.map((column) => (
            <SortableHeader key={column.order} {...column} sort={sort} onSort={onSort} />
          ))}
          {mayEdit && (
            <th scope="col" data-column="actions">
              <VisuallyHidden>Actions</VisuallyHidden>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {records.map((record) => {
          const isEdited = record.id === editedId
          if (!mayEdit) return <PlainRow key={record.id} zone={zone} record={record} />
          return (
            <Fragment key={record.id}>
              <tr className={classes.record} data-edited={isEdited || undefined}>
                <RecordCells zone={zone} record={record}>
                  {record.proxiable && <ProxySwitch zone={zone} record={record} disabled={isEdited} />}
                </RecordCells>
                <td data-column="actions">
                  <Button
                    variant="subtle"
                    size="compact-sm"
                    c="var(--accent)"
                    aria-label={`Edit ${recordLabel(record, zone)}`}
                    aria-expanded={isEdited}
                    onClick={() => setEditedId(isEdited ? undefined : record.id)}
                  >
                    Edit
                  </Button>
                </td>
              </tr>
              {isEdited && (
                <tr className={classes.editor}>
                  <td colSpan={columns.length + 1}>
                    <EditRecord zone={zone} recordId={record.id} onClose={close} onDeleted={afterDelete} />
                  </td>
                </tr>
              )}
            </Fragment>
          )
        })}
      </tbody>
    </table>
  )
}

/** The same columns, for records that are not saved yet. */
export function RecordPreview({ zone, records }: Pick<Props, 'zone' | 'records'>) {
  return (
    <table className={classes.table} aria-label="Records to import">
      <thead>
        <tr>
          {columns.map(({ order, title }) => (
            <th key={order} scope="col" data-column={order}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {records.map((record) => (
          <PlainRow key={record.id} zone={zone} record={record} />
        ))}
      </tbody>
    </table>
  )
}

function PlainRow({ zone, record }: { zone: Zone; record: DnsRecord }) {
  return (
    <tr className={classes.record}>
      <RecordCells zone={zone} record={record}>
        {record.proxiable && (record.proxied ? 'Proxied' : 'DNS only')}
      </RecordCells>
    </tr>
  )
}

function SortableHeader({ order, title, sort, onSort }: (typeof columns)[number] & Pick<Props, 'sort' | 'onSort'>) {
  const isSorted = order === (sort.order ?? 'type')
  const [direction, Arrow] = sort.direction ? (['descending', ArrowDown] as const) : (['ascending', ArrowUp] as const)
  return (
    <th scope="col" data-column={order} aria-sort={isSorted ? direction : undefined}>
      <UnstyledButton
        className={classes.sort}
        onClick={() => onSort({ order, direction: isSorted && !sort.direction ? 'desc' : undefined })}
      >
        {title} {isSorted && <Arrow size={13} />}
      </UnstyledButton>
    </th>
  )
}

/** `children` go in the Proxy column. */
function RecordCells({ zone, record, children }: { zone: Zone; record: DnsRecord; children: ReactNode }) {
  const { type, name, content, priority, comment, tags, settings } = record
  return (
    <>
      <td data-column="type">
        <span className={classes.type}>{type}</span>
      </td>
      <td data-column="name">
        <DomainName name={name === zone.ascii_name ? name : relativeName(name, zone.ascii_name)} />
      </td>
      <td data-column="content">
        <div className={classes.content}>
          {typeof priority === 'number' && <span className={classes.aside}>{priority} </span>}
          {content}
          {record.proxied && settings.origin_port && (
            <span className={classes.aside}> port&nbsp;{settings.origin_port}</span>
          )}
        </div>
        {(!!comment || tags.length > 0) && (
          <div className={classes.notes}>
            {comment && <bdi>{comment}</bdi>}
            {tags.map((tag) => (
              <bdi key={tag} className={classes.tag}>
                {tag}
              </bdi>
            ))}
          </div>
        )}
      </td>
      <td data-column="proxied">{children}</td>
      <td data-column="ttl">{ttlLabel(record.ttl)}</td>
    </>
  )
}
