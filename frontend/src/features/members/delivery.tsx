/** How an invitation reaches its addressee. */

import { Button, Group, Modal, Radio, Stack } from '@mantine/core'

import type { InvitedMember } from '@/api/types'
import { Copyable } from '@/ui/Copyable'
import { day } from '@/ui/format'

export const deliverySummary = ({ email, invitation_link }: InvitedMember) =>
  `${invitation_link ? 'Issued an invitation for' : 'Mailed an invitation to'} ${email}`

export function DeliveryChoice({ byMail, onChange }: { byMail: boolean; onChange: (byMail: boolean) => void }) {
  return (
    <Radio.Group label="Delivery" value={byMail ? 'mail' : 'link'} onChange={(way) => onChange(way === 'mail')}>
      <Group mt={2} gap="xs" style={{ columnGap: 24 }}>
        <Radio value="mail" label="Send it by mail" />
        <Radio value="link" label="Give me a link to pass on" />
      </Group>
    </Radio.Group>
  )
}

type Invited = Pick<InvitedMember, 'email' | 'invitation_link' | 'invitation_expires_on'>

export function IssuedLink({ invited, onClose }: { invited: Invited; onClose: () => void }) {
  const { email, invitation_link, invitation_expires_on } = invited
  return (
    <Modal opened size="lg" title="Pass this link on" closeOnClickOutside={false} onClose={onClose}>
      <Stack fz="sm" style={{ overflowWrap: 'anywhere' }}>
        <div>
          It works once, for <b>{email}</b>
          {invitation_expires_on && `, until ${day(new Date(invitation_expires_on))}`}. Send it to nobody else, and copy
          it now: it is not shown again.
        </div>
        <Copyable label="invitation link" text={invitation_link ?? ''} />
        <Group justify="flex-end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  )
}
