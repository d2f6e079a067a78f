import classes from './VisitorText.module.css'

interface Props {
  /** Cuts it off after one line. All of it is then in its tooltip. */
  isBrief?: boolean
  children: string
}

/** Whatever a visitor chose. It keeps its spaces, and cannot turn the text around it right to left. */
export function VisitorText({ isBrief = false, children }: Props) {
  return (
    <code dir="ltr" className={isBrief ? classes.brief : classes.whole} title={isBrief ? children : undefined}>
      {children}
    </code>
  )
}

export const targetOf = ({ path, query }: { path: string; query: string }) => (query ? `${path}?${query}` : path)
