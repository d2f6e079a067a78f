import { Globe, Lock, LockOpen, type LucideIcon, Monitor, Server, ShieldCheck } from 'lucide-react'

import type { Tone } from '@/ui/Status'

import type { Mode } from '../modes'
import classes from './Legs.module.css'

interface Protection {
  tone: Tone
  icon: LucideIcon
  protocol: string
  detail: string
}

const plain: Protection = { tone: 'warning', icon: LockOpen, protocol: 'HTTP', detail: 'not encrypted' }
const unverified: Protection = { tone: 'info', icon: Lock, protocol: 'HTTPS', detail: 'not verified' }
const verified: Protection = { tone: 'good', icon: ShieldCheck, protocol: 'HTTPS', detail: 'verified' }

const legs: Record<Mode, [Protection, Protection]> = {
  off: [plain, plain],
  flexible: [verified, plain],
  full: [verified, unverified],
  strict: [verified, verified],
}

const inWords = ({ protocol, detail }: Protection) => `${protocol}, ${detail}`

/** A request's way, and how each of its two legs is protected. */
export function Legs({ mode }: { mode: Mode }) {
  const [first, second] = legs[mode]
  const label = `Visitor to edge: ${inWords(first)}. Edge to origin: ${inWords(second)}.`
  return (
    <div className={classes.way} role="img" aria-label={label}>
      <Stop icon={Monitor} name="Visitor" />
      <Leg {...first} />
      <Stop icon={Globe} name="Edge" />
      <Leg {...second} />
      <Stop icon={Server} name="Origin" />
    </div>
  )
}

function Stop({ icon: Icon, name }: { icon: LucideIcon; name: string }) {
  return (
    <div className={classes.stop}>
      <span className={classes.machine}>
        <Icon size="50%" strokeWidth={1.6} />
      </span>
      {name}
    </div>
  )
}

function Leg({ tone, icon: Icon, protocol, detail }: Protection) {
  return (
    <div className={classes.leg} data-tone={tone} data-protocol={protocol}>
      <span className={classes.wire}>
        <span className={classes.seal}>
          <Icon size={16} />
        </span>
      </span>
      <b>{protocol}</b>
      {detail}
    </div>
  )
}
