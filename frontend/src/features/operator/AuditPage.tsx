import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ScrollText } from 'lucide-react'

import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { auditQuery } from './queries'

const help = (
  <p>
    It has changes to edges, sign-up and operators, the owners whom operators invited, and consents and visits. What
    happens inside an organization is in that organization’s own log.
  </p>
)

export function AuditPage() {
  const { page, turnTo } = useListing()
  const lines = useQuery(auditQuery({ page }))
  const calls = [{ title: 'Read the platform’s audit log', path: '/operator/audit_log' }]
  return (
    <Module title="Audit log" description="What was done to the platform, and by whom." help={help} api={calls}>
      <PagedRows
        query={lines}
        noun="line"
        row={({ summary, actor_email, actor_token_name, actor_ip, created_on }) => (
          <Row
            icon={<ScrollText size={17} />}
            title={summary}
            detail={
              [actor_email, actor_token_name && `Token “${actor_token_name}”`, actor_ip].filter(Boolean).join(' · ') ||
              'On the server'
            }
            aside={
              <Text size="sm" c="dimmed">
                <TimeAgo time={created_on} />
              </Text>
            }
          />
        )}
        empty={
          <Empty icon={ScrollText} title="Nothing yet">
            Changes to the platform will show here.
          </Empty>
        }
        onPage={turnTo}
      />
    </Module>
  )
}
