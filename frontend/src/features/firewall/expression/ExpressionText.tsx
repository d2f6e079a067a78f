import { Fragment } from 'react'

import classes from './Expression.module.css'
import { tokenize } from './tokens'

export function ExpressionText({ text }: { text: string }) {
  const tokens = tokenize(text)
  return (
    <code className={classes.text}>
      {tokens.map((token, index) => (
        <Fragment key={token.from}>
          {text.slice(tokens[index - 1]?.to, token.from)}
          <span data-token={token.kind}>{token.text}</span>
        </Fragment>
      ))}
    </code>
  )
}
