import { Skeleton } from '@mantine/core'
import { Lightbulb } from 'lucide-react'

import type { Zone } from '@/api/types'
import { ButtonLink } from '@/ui/ButtonLink'
import { count, list } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice, toneIcons } from '@/ui/Notice'
import { Row, Rows } from '@/ui/Rows'

import { type Finding, RECENT_MINUTES } from './findings'
import classes from './Health.module.css'
import { type Check, useChecks } from './useChecks'

const GRAVEST_FIRST = ['bad', 'warning', 'info'] as const

const help = (
  <>
    <p>
      This sums up what the other apps know, as far as your roles let you see it. Traffic is judged by the last{' '}
      {RECENT_MINUTES} minutes, so a failure shows for that long after it has ended. Nothing visits your site to try it:
      without visitors or a load balancer’s monitor, an origin that is down goes unnoticed.
    </p>
    <p>Suggestions are not faults. Each goes away once you have followed it.</p>
  </>
)

export function Health({ zone }: { zone: Zone }) {
  const checks = useChecks(zone)
  const all = checks.flatMap(({ findings }) => findings)
  const findings = GRAVEST_FIRST.flatMap((tone) => all.filter((finding) => finding.tone === tone))
  const isLoading = checks.some(({ state }) => state === 'loading')
  return (
    <Module title="Health" description="Whether the site is well, and what to do next." help={help} api={[]}>
      <ModuleBody>
        {isLoading ? (
          <Skeleton role="status" aria-label="Loading the site’s health" height={68} />
        ) : (
          <Verdict checks={checks} faults={findings.filter(({ tone }) => tone !== 'info')} />
        )}
      </ModuleBody>
      {!isLoading && findings.length > 0 && (
        <Rows label="What to do next">
          {findings.map((finding, index) => (
            <FindingRow key={index} zone={zone} {...finding} />
          ))}
        </Rows>
      )}
    </Module>
  )
}

function Verdict({ checks, faults }: { checks: Check[]; faults: Finding[] }) {
  const sentence = (wanted: Check['state'], opening: string) => {
    const names = checks.filter(({ state }) => state === wanted).map(({ name }) => name)
    return names.length > 0 ? `${opening} ${list(names)}. ` : ''
  }
  const scope =
    sentence('done', 'Checked') + sentence('failed', 'Could not check') + sentence('forbidden', 'Your roles hide')
  const [gravest] = faults
  if (gravest) {
    const title = `${count(faults.length, 'thing')} ${faults.length === 1 ? 'needs' : 'need'} your attention`
    return (
      <Notice tone={gravest.tone} title={title}>
        {scope}
      </Notice>
    )
  }
  const isWhole = checks.every(({ state }) => state === 'done')
  return (
    <Notice tone={isWhole ? 'good' : 'neutral'} title={isWhole ? 'All is well' : 'No fault in what could be checked'}>
      {scope}
    </Notice>
  )
}

function FindingRow({ zone, tone, title, detail, next }: Finding & { zone: Zone }) {
  const Icon = tone === 'info' ? Lightbulb : toneIcons[tone]
  const kind = { bad: 'Fault', warning: 'Warning', info: 'Suggestion' }[tone]
  return (
    <Row
      icon={
        <span className={classes.icon} data-tone={tone} role="img" aria-label={kind}>
          <Icon size={17} />
        </span>
      }
      title={title}
      detail={detail}
      aside={
        next && (
          <ButtonLink size="xs" variant="default" to={next.to} params={{ zoneId: zone.id }} search={next.search}>
            {next.label}
          </ButtonLink>
        )
      }
    />
  )
}
