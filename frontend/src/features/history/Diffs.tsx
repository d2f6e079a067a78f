import { Text, VisuallyHidden } from '@mantine/core'
import { Minus, Pencil, Plus, Zap } from 'lucide-react'

import { count } from '@/ui/format'

import classes from './Diffs.module.css'
import { type Marked, marks, shown } from './marks'
import type { Diff } from './queries'

const looks = {
  create: { Icon: Plus, tone: 'good' },
  update: { Icon: Pencil, tone: 'info' },
  delete: { Icon: Minus, tone: 'bad' },
}
const eventLook = { Icon: Zap, tone: 'neutral' }

/** Edits, row by row and field by field. `total` counts those that were not sent as well. */
export function Diffs({ edits, total = edits.length }: { edits: Diff[]; total?: number }) {
  return (
    <>
      <ul className={classes.diffs} aria-label="Edits">
        {edits.map((edit, position) => (
          // A change may edit one row twice.
          <Edit key={`${edit.id} ${position}`} edit={edit} />
        ))}
      </ul>
      {total > edits.length && (
        <Text size="sm" c="dimmed">
          And {count(total - edits.length, 'more edit')}.
        </Text>
      )}
    </>
  )
}

function Edit({ edit: { action, description, differences } }: { edit: Diff }) {
  const { Icon, tone } = Object.entries(looks).find(([name]) => name === action)?.[1] ?? eventLook
  return (
    <li className={classes.diff}>
      <div className={classes.title} data-tone={tone}>
        <Icon size={15} />
        {description}
      </div>
      <dl className={classes.fields}>
        {differences.map(({ name, before, after }) => (
          <div key={name}>
            <dt>{name.replaceAll('_', ' ')}</dt>
            <dd>
              {action === 'update' ? (
                <Difference before={shown(before)} after={shown(after)} />
              ) : (
                <div className={classes.side}>{shown(after ?? before)}</div>
              )}
            </dd>
          </div>
        ))}
      </dl>
    </li>
  )
}

function Difference({ before, after }: { before: string; after: string }) {
  const [old, fresh] = marks(before, after)
  return (
    <>
      {before !== '' && <Side marked={old} isOld />}
      {after !== '' && <Side marked={fresh} isOld={false} />}
    </>
  )
}

function Side({ marked: { head, differing, tail }, isOld }: { marked: Marked; isOld: boolean }) {
  const Mark = isOld ? 'del' : 'ins'
  return (
    <div className={classes.side}>
      <span className={classes.sign} aria-hidden>
        {isOld ? '−' : '+'}
      </span>
      <VisuallyHidden>{isOld ? 'Before:' : 'After:'}</VisuallyHidden>
      <span>
        {head}
        {differing && <Mark>{differing}</Mark>}
        {tail}
      </span>
    </div>
  )
}
