import { answer, api, versioned } from '@/api/client'
import { useSave } from '@/features/changes/useSave'
import { count, some } from '@/ui/format'
import { RowButton } from '@/ui/RowButton'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import classes from './Balancing.module.css'
import { failuresOf, originLook, roundTrip } from './health'
import { type Origin, POOL, type Pool, type PoolStatus, type Sighting, usePoolOwner } from './queries'

function endpointOf({ address, port }: Pick<Origin, 'address' | 'port'>) {
  if (!port) return address
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`
}

/** A pool's origins differ in this. */
const identityOf = (origin: Pick<Origin, 'address' | 'port' | 'header'>) =>
  `${endpointOf(origin)} ${origin.header.Host?.[0] ?? ''}`

export function Origins({ pool, status }: { pool: Pool; status?: PoolStatus }) {
  return (
    <ul className={classes.parts} aria-label={`Origins of ${pool.name}`}>
      {pool.origins.map((origin) => (
        <OriginRow
          key={identityOf(origin)}
          pool={pool}
          origin={origin}
          sightings={status?.origins.find((each) => identityOf(each) === identityOf(origin))?.edges ?? []}
        />
      ))}
    </ul>
  )
}

function OriginRow({ pool, origin, sightings }: { pool: Pool; origin: Origin; sightings: Sighting[] }) {
  const owner = usePoolOwner()
  const name = origin.name || endpointOf(origin)
  const enabled = !origin.enabled
  const save = useSave({
    organization: owner,
    // The list is sent whole, so it must not be older than somebody else's edit.
    send: async () => {
      const path = { account_id: owner.id, pool_id: pool.id }
      const { result, etag } = await versioned(api.GET(POOL, { params: { path } }))
      const origins = result.origins.map((one) => (identityOf(one) === identityOf(origin) ? { ...one, enabled } : one))
      return answer(api.PATCH(POOL, { params: { path, header: { 'If-Match': etag } }, body: { origins } }))
    },
    summary: () => `${enabled ? 'Enabled' : 'Disabled'} ${name} in ${pool.name}`,
  })
  const underWay = sightings.reduce((sum, { outstanding_requests }) => sum + outstanding_requests, 0)
  const notes = [
    origin.name && endpointOf(origin),
    origin.weight !== 1 && `weight ${origin.weight}`,
    roundTrip(sightings),
    underWay > 0 && `${count(underWay, 'request')} under way`,
  ]
  return (
    <li className={classes.part}>
      <div className={classes.name}>
        {name} <span className={classes.note}>{notes.filter(Boolean).join(' · ')}</span>
      </div>
      <Status {...originLook(pool, origin.enabled, sightings)} />
      {owner.mayEdit && (
        <RowButton
          verb={enabled ? 'Enable' : 'Disable'}
          subject={`${name} in ${pool.name}`}
          loading={save.isPending}
          onClick={() => save.mutate()}
        />
      )}
      {failuresOf(sightings).map(({ reason, edges, since }) => (
        <div key={reason} className={classes.failure} data-down={since}>
          {reason}{' '}
          <span className={classes.note}>
            On {some(edges)} ·{' '}
            {since ? (
              <>
                went down <TimeAgo time={since} />
              </>
            ) : (
              'still in use'
            )}
          </span>
        </div>
      ))}
      {save.error && (
        <div role="alert" className={classes.failure} data-down>
          {save.error.message}
        </div>
      )}
    </li>
  )
}
