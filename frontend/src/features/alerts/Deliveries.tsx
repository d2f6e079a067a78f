import { useQuery } from '@tanstack/react-query'
import { Mail, Webhook } from 'lucide-react'

import { useOrganization } from '@/features/organizations/useOrganization'
import { count, moment } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { deliveriesQuery, type Delivery, HISTORY, webhooksQuery } from './queries'

const help = (
  <p>
    What fails is tried again after growing pauses, for about 16 hours. An address gets at most three mails in five
    minutes, and whatever comes meanwhile goes in the next.
  </p>
)

const looks: Record<Delivery['status'], StatusLook> = {
  queued: { tone: 'neutral', label: 'Queued' },
  retrying: { tone: 'warning', label: 'Retrying' },
  sent: { tone: 'good', label: 'Delivered' },
  failed: { tone: 'bad', label: 'Given up' },
}

export function Deliveries() {
  const { id } = useOrganization()
  const { page, turnTo } = useListing('deliveries')
  const webhooks = useQuery(webhooksQuery(id)).data
  const destinationOf = ({ mechanism, mechanism_type }: Delivery) =>
    mechanism_type === 'email' ? mechanism : (webhooks?.find((one) => one.id === mechanism)?.name ?? 'a webhook')
  return (
    <Module
      title="Deliveries"
      description="Every message, and whether it arrived."
      help={help}
      api={[{ title: 'List deliveries', path: HISTORY.replace('{account_id}', id) }]}
    >
      <PagedRows
        query={useQuery(deliveriesQuery(id, page))}
        noun="message"
        row={(delivery) => <DeliveryRow delivery={delivery} destination={destinationOf(delivery)} />}
        empty={<NoRows>Nothing has been sent yet.</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}

function DeliveryRow({ delivery, destination }: { delivery: Delivery; destination: string }) {
  const { problem, attempts, next_attempt_on: next } = delivery
  return (
    <Row
      icon={delivery.mechanism_type === 'email' ? <Mail size={17} /> : <Webhook size={17} />}
      title={delivery.description}
      detail={
        <>
          To {destination}, <TimeAgo time={delivery.sent} />.
          {problem &&
            ` ${problem} Tried ${count(attempts, 'time')}${next ? `, next on ${moment(new Date(next))}` : ''}.`}
        </>
      }
      aside={<Status {...looks[delivery.status]} />}
    />
  )
}
