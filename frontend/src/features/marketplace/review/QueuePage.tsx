import { Group, NativeSelect, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link, useSearch } from '@tanstack/react-router'
import { Inbox, SearchX } from 'lucide-react'

import { Empty } from '@/ui/Empty'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { choiceParam } from '@/ui/search'
import { SearchBox } from '@/ui/SearchBox'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { AppIcon } from '../AppIcon'
import { onSites, statuses } from '../publishing/statuses'
import { queueQuery, type Submission } from './queries'
import { shownStatuses } from './search'

const help = (
  <>
    <p>
      An app’s scripts can read and change every page of the sites that install it. So each version is reviewed before
      any organization but its publisher can install it. Those that have waited longest come first.
    </p>
    <p>To take a harmful version off every site at once, open it and withdraw it.</p>
  </>
)

const choices = shownStatuses.map((value) => ({ value, label: value === 'all' ? 'All' : statuses[value].label }))

export function QueuePage() {
  const { search, page, narrow, turnTo } = useListing()
  const { status = 'in_review' } = useSearch({ from: '/signed-in/operator/apps' })
  const versions = useQuery(queueQuery({ search, page, status }))
  return (
    <Module
      title="App reviews"
      description="Versions that organizations have submitted for the marketplace."
      help={help}
      api={[{ title: 'List what is waiting', path: '/operator/app_versions', query: { status: 'in_review' } }]}
    >
      <ModuleBody>
        <Group gap="xs">
          <SearchBox label="Search apps" value={search} onChange={(text) => narrow({ search: text })} />
          <NativeSelect
            aria-label="Status"
            data={choices}
            value={status}
            onChange={(event) => narrow({ status: choiceParam(event.currentTarget.value, shownStatuses) })}
          />
        </Group>
      </ModuleBody>
      <PagedRows
        query={versions}
        noun="version"
        row={(version) => <SubmissionRow submission={version} />}
        empty={
          search || status !== 'in_review' ? (
            <Empty icon={SearchX} title="No version matches">
              Try another search or status.
            </Empty>
          ) : (
            <Empty icon={Inbox} title="Nothing is waiting for review">
              You get a mail when an organization submits an app.
            </Empty>
          )
        }
        onPage={turnTo}
      />
    </Module>
  )
}

function SubmissionRow({ submission }: { submission: Submission }) {
  const { id, name, version, icon_url, publisher, submitted_on, created_on, installs, status } = submission
  return (
    <Row
      icon={<AppIcon src={icon_url} name={name} size={34} />}
      title={
        <Link to="/operator/apps/$versionId" params={{ versionId: id }}>
          <bdi>{name}</bdi> {version}
        </Link>
      }
      detail={
        <>
          <bdi>{publisher.name}</bdi> · Submitted <TimeAgo time={submitted_on ?? created_on} />
        </>
      }
      aside={
        <>
          <Text size="sm">{onSites(installs)}</Text>
          <Status {...statuses[status]} />
        </>
      }
    />
  )
}
