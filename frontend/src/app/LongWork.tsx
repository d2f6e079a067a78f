import { Loader } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useSyncExternalStore } from 'react'

import { api, result } from '@/api/client'
import { oldestWork, watchWork, type Work } from '@/api/longWork'
import { number } from '@/ui/format'

import classes from './LongWork.module.css'

const POLL_MS = 700

/** Floats above every page and dialog while a request takes long. */
export function LongWork() {
  const work = useSyncExternalStore(watchWork, oldestWork)
  return <div aria-live="polite">{work && <Card key={work.id} work={work} />}</div>
}

function Card({ work }: { work: Work }) {
  const { data, dataUpdatedAt, errorUpdatedAt } = useQuery({
    queryKey: ['progress', work.id],
    queryFn: () => result(api.GET('/progress/{work_id}', { params: { path: { work_id: work.id } } })),
    refetchInterval: POLL_MS,
    gcTime: 0,
  })
  const counting = data?.stage && data.done < data.total ? data : undefined
  const stage = counting?.stage ?? 'Still working'
  const seconds = Math.round((Math.max(dataUpdatedAt, errorUpdatedAt) - work.startedAt) / 1000)
  const figures = [counting && `${number(counting.done)} of ${number(counting.total)}`, seconds > 0 && `${seconds} s`]
  return (
    <div className={classes.card}>
      <Loader size="xs" color="var(--accent)" />
      <b>{stage}</b>
      {/* Read aloud, these would never stop. */}
      <span className={classes.figures} aria-live="off">
        {figures.filter(Boolean).join(' · ')}
      </span>
      {counting && <progress className={classes.bar} aria-label={stage} value={counting.done} max={counting.total} />}
    </div>
  )
}
