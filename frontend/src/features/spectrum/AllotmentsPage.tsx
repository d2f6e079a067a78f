import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Cable, Plus } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { AllotmentDialog } from './AllotmentDialog'
import { Problems } from './Problems'
import { ALLOTMENT, type Allotment, ALLOTMENTS, allotmentsQuery } from './queries'

const help = (
  <p>
    An edge listens on the ports that its <code>--spectrum</code> flags name, such as{' '}
    <code>--spectrum 0.0.0.0:2000-2099</code>. Start every edge with a range once, and allot parts of it here.
  </p>
)

const example = { account: { id: '$ACCOUNT_ID' }, ports: '2000-2009' }

export function AllotmentsPage() {
  const { page, turnTo } = useListing()
  const allotments = useQuery(allotmentsQuery(page))
  const [open, setOpen] = useState<{ allotment?: Allotment }>()
  return (
    <Module
      title="Spectrum ports"
      description="Which organization may put TCP and UDP services on which of the edges’ ports."
      control={
        <Button leftSection={<Plus size={16} />} onClick={() => setOpen({})}>
          Allot ports
        </Button>
      }
      help={help}
      api={[
        { title: 'List allotments', path: ALLOTMENTS },
        { title: 'Allot ports', method: 'POST', path: ALLOTMENTS, json: example },
      ]}
    >
      <PagedRows
        query={allotments}
        noun="allotment"
        onPage={turnTo}
        empty={
          <Empty icon={Cable} title="No ports are allotted">
            Without any, an organization can add no Spectrum application.
          </Empty>
        }
        row={(allotment) => <AllotmentRow allotment={allotment} onEdit={() => setOpen({ allotment })} />}
      />
      {open && <AllotmentDialog {...open} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function AllotmentRow({ allotment, onEdit }: { allotment: Allotment; onEdit: () => void }) {
  const { id, ports, account, udp_reply_factor, comment, problems } = allotment
  const subject = `the allotment of ${ports}`
  return (
    <Row
      icon={<Cable size={17} />}
      title={ports}
      detail={[account.name, `UDP reply factor ${udp_reply_factor}`, comment].filter(Boolean).join(' · ')}
      aside={
        <Group gap="xs">
          <RowButton verb="Edit" subject={subject} onClick={onEdit} />
          <ConfirmedButton
            platform
            verb="Remove"
            subject={subject}
            send={() => answer(api.DELETE(ALLOTMENT, { params: { path: { allotment_id: id } } }))}
          >
            The applications that {account.name} has on these ports stop at once, with their connections.
          </ConfirmedButton>
        </Group>
      }
    >
      {problems.length > 0 && <Problems problems={problems} />}
    </Row>
  )
}
