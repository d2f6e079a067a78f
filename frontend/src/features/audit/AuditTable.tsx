import { ChevronRight } from 'lucide-react'
import { useId, useState } from 'react'

import { Status } from '@/ui/Status'

import classes from './Audit.module.css'
import { differences } from './differences'
import type { AuditLine } from './queries'

export function AuditTable({ lines }: { lines: AuditLine[] }) {
  return (
    <table className={classes.table} aria-label="Audit log">
      <thead>
        <tr>
          <th scope="col">What</th>
          <th scope="col">Who</th>
          <th scope="col">When</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <Line key={line.id} line={line} />
        ))}
      </tbody>
    </table>
  )
}

function who({ email, type }: AuditLine['actor']) {
  return email || { user: 'Someone not signed in', account: 'The organization', system: 'Selvedge' }[type]
}

function how({ context, token_name, ip }: AuditLine['actor']) {
  const way = { dash: 'Dashboard', api_key: 'API key', api_token: `Token “${token_name}”`, system: '' }[context]
  return [way, ip].filter(Boolean).join(' · ')
}

function Line({ line }: { line: AuditLine }) {
  const id = useId()
  const [isOpen, setOpen] = useState(false)
  const { action, actor, metadata } = line
  const time = new Date(line.when)
  const subject = metadata.zone_name ?? metadata.user_email
  return (
    <>
      <tr className={classes.line} data-open={isOpen || undefined}>
        <td>
          <button
            type="button"
            className={classes.opener}
            aria-expanded={isOpen}
            aria-controls={isOpen ? id : undefined}
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight size={15} />
            <span>
              {action.description} {!action.result && <Status tone="bad" label="Failed" />}
            </span>
          </button>
          {subject !== who(actor) && <div className={classes.subject}>{subject}</div>}
        </td>
        <td>
          {who(actor)}
          <div className={classes.aside}>{how(actor)}</div>
        </td>
        <td>
          <time dateTime={line.when} title={line.when}>
            {time.toLocaleDateString('en', { dateStyle: 'medium' })}{' '}
            <span className={classes.aside}>{time.toLocaleTimeString('en', { hourCycle: 'h23' })}</span>
          </time>
        </td>
      </tr>
      {isOpen && (
        <tr className={classes.details}>
          <td colSpan={3} id={id}>
            <Values line={line} />
            <Facts line={line} />
          </td>
        </tr>
      )}
    </>
  )
}

function Values({ line: { oldValueJson: before, newValueJson: after } }: { line: AuditLine }) {
  const fields = differences(before, after)
  if (fields.length === 0) return null
  return (
    <table className={classes.values} aria-label="Before and after">
      <thead>
        <tr>
          <th scope="col">Field</th>
          {before && <th scope="col">Before</th>}
          {after && <th scope="col">After</th>}
        </tr>
      </thead>
      <tbody>
        {fields.map((each) => {
          const isMarked = each.isChanged && before && after
          return (
            <tr key={each.field}>
              <th scope="row">{each.field}</th>
              {before && <td>{isMarked && each.before ? <del>{each.before}</del> : each.before}</td>}
              {after && <td>{isMarked && each.after ? <ins>{each.after}</ins> : each.after}</td>}
            </tr>
          )
        })}
      </tbody>
    </table>
  )
}

function Facts({ line: { action, id, metadata } }: { line: AuditLine }) {
  const facts = {
    'Part of': metadata.change_summary !== action.description && metadata.change_summary,
    Request: metadata.request,
    Client: metadata.user_agent,
    'Line id': id,
  }
  return (
    <dl className={classes.facts}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  )
}
