import { Anchor } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { CircleCheck, Siren } from 'lucide-react'

import { useOrganization } from '@/features/organizations/useOrganization'
import { count } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { type Incident, INCIDENTS, incidentsQuery } from './queries'

const help = (
  <p>
    Selvedge looks only for what a policy asks about. Each incident is announced once, and again when it is over. You
    see those that your roles let you read.
  </p>
)

export function Incidents() {
  const { id } = useOrganization()
  const { page, turnTo } = useListing('incidents')
  return (
    <Module
      title="Incidents"
      description="What is wrong now, and what was in the last 30 days."
      help={help}
      api={[{ title: 'List incidents', path: INCIDENTS.replace('{account_id}', id) }]}
    >
      <PagedRows
        query={useQuery(incidentsQuery(id, page))}
        noun="incident"
        row={(incident) => <IncidentRow incident={incident} />}
        empty={<NoRows>No policy has found anything wrong.</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}

function IncidentRow({ incident: { title, text, path, started_on, ended_on } }: { incident: Incident }) {
  return (
    <Row
      icon={ended_on ? <CircleCheck size={17} /> : <Siren size={17} />}
      title={
        <Anchor component={Link} to={path} c="inherit" inherit>
          {title}
        </Anchor>
      }
      detail={
        <>
          {text} Began <TimeAgo time={started_on} />
          {ended_on && `, and lasted ${lasted(Date.parse(ended_on) - Date.parse(started_on))}`}.
        </>
      }
      aside={ended_on ? <Status tone="good" label="Over" /> : <Status tone="bad" label="Ongoing" />}
    />
  )
}

function lasted(milliseconds: number) {
  const minutes = Math.max(1, Math.round(milliseconds / 60_000))
  if (minutes < 120) return count(minutes, 'minute')
  return minutes < 48 * 60 ? count(Math.round(minutes / 60), 'hour') : count(Math.round(minutes / 60 / 24), 'day')
}
