import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ChevronRight, SearchX, ShieldCheck } from 'lucide-react'
import { useId, useState } from 'react'

import { Empty } from '@/ui/Empty'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { Pager } from '@/ui/Pager'
import { Status } from '@/ui/Status'

import { EventDetails } from './EventDetails'
import classes from './Events.module.css'
import { isNarrowed, widened } from './filter'
import { gistOf, lookOf } from './naming'
import { callFor, eventsQuery, type SecurityEvent } from './queries'
import { sources } from './verdicts'
import type { View } from './view'
import { targetOf, VisitorText } from './VisitorText'

/** A visitor may report their id before its event has been collected. */
const AWAITED_POLL_MS = 2000

const help = (
  <p>
    Open an event to see which rule acted, on which field, and on what text. New events appear by themselves, except
    while one is open. A byte that is not plain text reads like <code>\x00</code>.
  </p>
)

export function EventLog({ view }: { view: View }) {
  const { zone, filter, query, show, pollMs } = view
  const isOneRequest = !!query.ray_id
  // One request's events start open, and the others closed.
  const [toggled, setToggled] = useState<string[]>([])
  const events = useQuery({
    ...eventsQuery(zone, { ...query, page: filter.page }),
    refetchInterval: ({ state: { data } }) => {
      if (isOneRequest) return data?.result.length === 0 && AWAITED_POLL_MS
      // Lines must not slide away from beneath a reader.
      return !filter.page && !data?.result.some(({ id }) => toggled.includes(id)) && pollMs
    },
    refetchOnWindowFocus: toggled.length === 0,
  })
  const toggle = (id: string) =>
    setToggled(toggled.includes(id) ? toggled.filter((other) => other !== id) : [...toggled, id])
  return (
    <Module
      title="Event log"
      description={isOneRequest ? 'What the firewall did with this request.' : 'The newest first.'}
      help={help}
      api={[callFor('List these events', zone, 'events', query)]}
    >
      <Loaded query={events} what="the events" rows={5}>
        {({ result, result_info }) =>
          result_info.total_count === 0 ? (
            <NoEvents view={view} />
          ) : (
            <>
              <ul className={classes.list} aria-label="Events">
                {result.map((event) => (
                  <Line
                    key={event.id}
                    view={view}
                    event={event}
                    isOpen={toggled.includes(event.id) !== isOneRequest}
                    onToggle={() => toggle(event.id)}
                  />
                ))}
              </ul>
              <Pager info={result_info} noun="event" onChange={(page) => show({ ...filter, page })} />
            </>
          )
        }
      </Loaded>
    </Module>
  )
}

function NoEvents({ view: { filter, query, show } }: { view: View }) {
  if (!isNarrowed(filter)) {
    return (
      <Empty icon={ShieldCheck} title="No events in this time">
        A request appears here when a rule blocks, challenges, logs or skips it.
      </Empty>
    )
  }
  const clear = (
    <Button variant="default" onClick={() => show(widened(filter))}>
      Show all events
    </Button>
  )
  return query.ray_id ? (
    <Empty icon={SearchX} title="No event has this Ray ID" actions={clear}>
      A new one appears here within seconds. Otherwise no rule of this site acted on the request, or its event is over 7
      days old or was dropped in a flood.
    </Empty>
  ) : (
    <Empty icon={SearchX} title="No event matches" actions={clear}>
      Try a longer time. An address or a Ray ID must be given in full.
    </Empty>
  )
}

interface LineProps {
  view: View
  event: SecurityEvent
  isOpen: boolean
  onToggle: () => void
}

function Line({ view, event, isOpen, onToggle }: LineProps) {
  const id = useId()
  const time = new Date(event.occurred_at)
  const cause = gistOf(event)
  return (
    <li className={classes.event} data-open={isOpen || undefined}>
      <button
        type="button"
        className={classes.opener}
        aria-expanded={isOpen}
        aria-controls={isOpen ? id : undefined}
        onClick={onToggle}
      >
        <ChevronRight size={15} />
        <time dateTime={event.occurred_at}>
          {time.toLocaleTimeString('en', { hourCycle: 'h23' })}{' '}
          <span className={classes.aside}>{time.toLocaleDateString('en', { month: 'short', day: 'numeric' })}</span>
        </time>
        <span className={classes.verdict}>
          <Status {...lookOf(event)} />
        </span>
        <span className={classes.part}>
          <VisitorText isBrief>{`${event.method} ${targetOf(event)}`}</VisitorText>{' '}
          <span className={classes.aside}>
            {event.client_ip} → <bdi>{event.host}</bdi>
          </span>
        </span>
        <span className={classes.part}>
          <bdi title={cause}>{cause}</bdi>{' '}
          {event.rule_id && <span className={classes.aside}>{sources[event.source]}</span>}
        </span>
      </button>
      {isOpen && (
        <div id={id} className={classes.details}>
          <EventDetails view={view} event={event} />
        </div>
      )}
    </li>
  )
}
