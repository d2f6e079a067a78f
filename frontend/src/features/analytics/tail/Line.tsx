import { useQuery } from '@tanstack/react-query'
import { Fragment, memo, useState } from 'react'

import { may } from '@/api/permissions'
import { countryName } from '@/features/firewall/events/naming'
import { targetOf, VisitorText } from '@/features/firewall/events/VisitorText'
import { zoneQuery } from '@/features/zones/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { Status, type Tone } from '@/ui/Status'
import { bytes, milliseconds } from '@/ui/units'

import type { TailLine } from './queries'
import classes from './Tail.module.css'

const tones: Record<number, Tone> = { 2: 'good', 3: 'info', 4: 'warning', 5: 'bad' }
const clock = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' })

export const Line = memo(function Line({ line, onOpen }: { line: TailLine; onOpen: () => void }) {
  const [isOpen, setOpen] = useState(false)
  return (
    <li>
      <button
        type="button"
        className={classes.line}
        aria-expanded={isOpen}
        onClick={() => {
          if (!isOpen) onOpen()
          setOpen(!isOpen)
        }}
      >
        <time dateTime={line.occurred_at}>{clock.format(new Date(line.occurred_at))}</time>
        <Status tone={tones[Math.floor(line.status / 100)] ?? 'neutral'} label={line.status} />
        <span className={classes.target}>
          <VisitorText isBrief>{`${line.method} ${line.host}${targetOf(line)}`}</VisitorText>
        </span>
        <span className={classes.address}>{line.client_ip}</span>
        <span className={classes.fate}>{line.is_threat ? 'Stopped' : line.cache_status}</span>
        <span className={classes.duration}>{milliseconds.write(line.duration_ms)}</span>
      </button>
      {isOpen && <Details line={line} />}
    </li>
  )
})

function Details({ line }: { line: TailLine }) {
  const zone = useQuery(zoneQuery(line.zone_id)).data
  const facts = {
    URL: `${line.is_secure ? 'https' : 'http'}://${line.host}${targetOf(line)}`,
    Protocol: line.version,
    Address: line.client_ip,
    Country: countryName(line.country),
    'User agent': line.user_agent,
    Referrer: line.referer,
    Cache: line.cache_status,
    Body: bytes.write(line.bytes),
    'Origin’s time': line.origin_ms === null ? '' : milliseconds.write(line.origin_ms),
    'Ray ID': line.ray_id,
  }
  return (
    <div className={classes.details}>
      <dl>
        {Object.entries(facts)
          .filter(([, value]) => value !== '')
          .map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>
                <VisitorText>{value}</VisitorText>
              </dd>
            </Fragment>
          ))}
      </dl>
      {line.is_threat && zone && may(zone, 'waf:read') && (
        <ButtonLink
          size="xs"
          variant="default"
          mt="xs"
          to="/zones/$zoneId/firewall"
          params={{ zoneId: zone.id }}
          search={{ search: line.ray_id }}
        >
          See why it was stopped
        </ButtonLink>
      )}
    </div>
  )
}
