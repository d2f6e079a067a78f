import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { BadgeCheck, FileKey, KeyRound, Link2, ListChecks, Mail, RefreshCw, Server, ShieldCheck } from 'lucide-react'

import type { ReadinessCheck, Zone } from '@/api/types'
import { DomainName } from '@/ui/DomainName'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Row, Rows } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'

import classes from './Readiness.module.css'
import { moveQuery, readinessQuery } from './queries'

const subjects = {
  proof: { title: 'Proof of control', Icon: BadgeCheck },
  records: { title: 'Records at the old name servers', Icon: ListChecks },
  dnssec: { title: 'DNSSEC', Icon: KeyRound },
  mail: { title: 'Mail', Icon: Mail },
  caa: { title: 'CAA records', Icon: FileKey },
  certificate: { title: 'Certificate', Icon: ShieldCheck },
  origins: { title: 'Origins', Icon: Server },
  cnames: { title: 'CNAMEs at your DNS host', Icon: Link2 },
} satisfies Record<ReadinessCheck['id'], unknown>

const looks: Record<ReadinessCheck['status'], StatusLook> = {
  passed: { tone: 'good', label: 'Passed' },
  warning: { tone: 'warning', label: 'Worth a look' },
  failed: { tone: 'bad', label: 'Fix this' },
  skipped: { tone: 'neutral', label: 'Not needed' },
}

const help = (
  <p>
    No name server lists its zone, so Selvedge asks the old ones about your names here and about the usual ones, such as{' '}
    <code>www</code> and <code>_dmarc</code>. A record with a name of your own invention can be missed. Importing the
    old host’s zone file is the sure way.
  </p>
)

export function Readiness({ zone }: { zone: Zone }) {
  const move = useQuery(moveQuery(zone))
  const stage = [zone.proof, move.data?.uncertified_count === 0]
  const readiness = useQuery({ ...readinessQuery(zone, stage), enabled: !move.isPending })
  return (
    <Module
      title="Readiness"
      description="Whether visitors or mail would be lost if the traffic came here now."
      control={
        <Button
          variant="default"
          leftSection={<RefreshCw size={15} />}
          loading={readiness.isFetching}
          onClick={() => void readiness.refetch()}
        >
          Check again
        </Button>
      }
      help={help}
      api={[{ title: 'Check readiness', path: `/zones/${zone.id}/readiness` }]}
    >
      <Loaded query={readiness} what="the readiness check" rows={5}>
        {({ checks }) => (
          <>
            <ModuleBody>
              <Verdict checks={checks} />
            </ModuleBody>
            <Rows label="Checks">
              {checks.map((check) => (
                <CheckRow key={check.id} {...check} />
              ))}
            </Rows>
          </>
        )}
      </Loaded>
    </Module>
  )
}

function Verdict({ checks }: { checks: ReadinessCheck[] }) {
  const has = (wanted: ReadinessCheck['status']) => checks.some(({ status }) => status === wanted)
  if (has('failed')) return <Notice tone="bad" title="Not ready: fix what is marked below first" />
  if (has('warning')) return <Notice tone="warning" title="Nothing is known to break, but read the warnings below" />
  return <Notice tone="good" title="Ready: every check passed" />
}

function CheckRow({ id, status, summary, findings }: ReadinessCheck) {
  const { title, Icon } = subjects[id]
  return (
    <Row icon={<Icon size={17} />} title={title} detail={summary} aside={<Status {...looks[status]} />}>
      {findings.length > 0 && (
        <ul className={classes.findings} aria-label={`Findings: ${title}`}>
          {findings.map(({ severity, name, problem, remedy }, index) => (
            <li key={index} data-severity={severity}>
              <strong>
                <DomainName name={name} />
              </strong>
              <p>{problem}</p>
              <p className={classes.remedy}>{remedy}</p>
            </li>
          ))}
        </ul>
      )}
    </Row>
  )
}
