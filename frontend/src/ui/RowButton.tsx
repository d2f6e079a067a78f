import { Button } from '@mantine/core'

interface Props {
  verb: string
  /** What the row is about. It tells this button from those of other rows. */
  subject: string
  isDestructive?: boolean
  loading?: boolean
  onClick: () => void
}

export function RowButton({ verb, subject, isDestructive = false, ...props }: Props) {
  return (
    <Button
      {...props}
      size="xs"
      variant="default"
      c={isDestructive ? 'var(--bad)' : undefined}
      aria-label={`${verb} ${subject}`}
    >
      {verb}
    </Button>
  )
}
