import { Box, Button, Skeleton, Stack } from '@mantine/core'
import type { UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'

import classes from './Loaded.module.css'
import { Notice } from './Notice'

interface Props<Data> {
  query: UseQueryResult<Data>
  /** Completes "Loading …" and "Could not load …". */
  what: string
  rows?: number
  children: (data: Data) => ReactNode
}

/** A query's loading and error states. Data that could not be refreshed stays on show, beneath the error. */
export function Loaded<Data>({ query, what, rows = 3, children }: Props<Data>) {
  if (query.isPending) {
    return (
      <Stack role="status" aria-label={`Loading ${what}`} gap="sm" px="var(--gutter)" pb="lg">
        {Array.from({ length: rows }, (_, row) => (
          <Skeleton key={row} height={32} opacity={1 - row / (rows + 1)} />
        ))}
      </Stack>
    )
  }
  const retry = (
    <Button variant="default" size="xs" loading={query.isFetching} onClick={() => void query.refetch()}>
      Try again
    </Button>
  )
  return (
    <>
      {query.isPlaceholderData && <div className={classes.pending} role="status" aria-label={`Loading ${what}`} />}
      {query.error && (
        <Box px="var(--gutter)" pb="lg">
          <Notice tone="bad" title={`Could not load ${what}`} action={retry}>
            {query.error.message}
          </Notice>
        </Box>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  )
}
