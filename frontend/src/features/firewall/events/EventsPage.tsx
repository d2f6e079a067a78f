import { useTimeout } from '@mantine/hooks'
import { getRouteApi } from '@tanstack/react-router'
import { useState } from 'react'

import { useZone } from '@/features/zones/queries'
import { Module, ModuleBody } from '@/ui/Module'

import { Activity } from './Activity'
import { DemoTraffic } from './DemoTraffic'
import { EventLog } from './EventLog'
import { type EventFilter, eventQuery, rayIn } from './filter'
import { Filters } from './Filters'
import { Groups } from './Groups'
import { callFor } from './queries'
import type { View } from './view'

const route = getRouteApi('/signed-in/zones/$zoneId/firewall/')

const POLL_MS = 10_000
/** While events are known to be on their way. */
const EAGER_POLL_MS = 1000

const help = (
  <>
    <p>
      A request leaves an event for each rule that acts on it, within seconds. Requests that no rule acts on leave none.
      Events are kept for up to 7 days, and passwords, tokens and cookies in them read <code>MASKED</code>.
    </p>
    <p>
      A visitor who was stopped sees a Ray ID at the foot of the page. Search for it to see why, and to add an
      exception.
    </p>
  </>
)

export function EventsPage() {
  const zone = useZone()
  const filter = route.useSearch()
  const navigate = route.useNavigate()
  const [isEager, setEager] = useState(false)
  const calm = useTimeout(() => setEager(false), POLL_MS)
  const show = (search: EventFilter, replace = false) => void navigate({ search, replace, resetScroll: false })
  const view: View = {
    zone,
    filter,
    query: eventQuery(filter),
    pollMs: isEager ? EAGER_POLL_MS : POLL_MS,
    show,
    narrow: (changed, replace) => show({ ...filter, ...changed, page: undefined }, replace),
  }
  const isOneRequest = !!rayIn(filter.search)
  return (
    <>
      <Module
        title="Security events"
        description="What the firewall did, and to whom."
        control={
          <DemoTraffic
            zone={zone}
            onSent={() => {
              setEager(true)
              calm.clear()
              calm.start()
            }}
          />
        }
        help={help}
        api={[callFor('Count verdicts over time', zone, 'timeline', view.query)]}
      >
        <ModuleBody>
          <Filters view={view} />
        </ModuleBody>
        {!isOneRequest && <Activity view={view} />}
      </Module>
      {!isOneRequest && <Groups view={view} />}
      <EventLog key={JSON.stringify(view.query)} view={view} />
    </>
  )
}
