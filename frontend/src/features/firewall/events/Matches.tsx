import classes from './Events.module.css'
import { VisitorText } from './VisitorText'

export interface Match {
  field: string
  text: string
  /** A managed rule's name, where several add up to one verdict. */
  rule?: string
  score?: number
}

/** Which text in which field made a rule match. */
export function Matches({ matches }: { matches: Match[] }) {
  if (matches.length === 0) return null
  return (
    <ul className={classes.matches} aria-label="What matched">
      {matches.map(({ field, text, rule, score }, index) => (
        <li key={index}>
          {rule && (
            <div className={classes.matchRule}>
              {rule} {!!score && <span className={classes.aside}>+{score}</span>}
            </div>
          )}
          <VisitorText>{field}</VisitorText>{' '}
          {text && (
            <>
              <span className={classes.aside}>matched</span>{' '}
              <mark>
                <VisitorText>{text}</VisitorText>
              </mark>
            </>
          )}
        </li>
      ))}
    </ul>
  )
}
