import { Button, Group, Modal, Stack } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Download, LifeBuoy } from 'lucide-react'

import { api, result } from '@/api/client'
import { useUser } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { Copyable } from '@/ui/Copyable'
import { count } from '@/ui/format'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

/** Takes the codes that came with a change, if any did. */
export type OnCodes = (codes: string[] | null) => void

const FEW = 3

const help = (
  <p>
    With your password, one code signs you in and lets you replace a lost key or phone, so keep them as safe as the key
    itself. If you lose these too, only the operator can let you back in.
  </p>
)

export function RecoveryCodes({ left, onCodes }: { left: number; onCodes: OnCodes }) {
  const [isConfirming, confirmation] = useDisclosure()
  const renew = useWrite({
    send: () => result(api.POST('/user/recovery_codes')),
    summary: () => 'Made new recovery codes',
    onSaved: ({ recovery_codes }) => {
      confirmation.close()
      onCodes(recovery_codes)
    },
  })
  return (
    <Module
      title="Recovery codes"
      description="The way back in when your key or phone is lost."
      control={
        <Button variant="default" onClick={confirmation.open}>
          Make new codes
        </Button>
      }
      help={help}
      api={[]}
    >
      <Rows label="Recovery codes">
        <Row
          icon={<LifeBuoy size={17} />}
          title={`${count(left, 'code')} left`}
          detail="Each works once."
          aside={left <= FEW && <Status tone="warning" label="Make new ones" />}
        />
      </Rows>
      {isConfirming && (
        <Confirm title="Make new recovery codes?" action="Replace codes" save={renew} onClose={confirmation.close}>
          The codes that you have now will stop working.
        </Confirm>
      )}
    </Module>
  )
}

export function NewRecoveryCodes({ codes, onClose }: { codes: string[]; onClose: () => void }) {
  const file = [`Selvedge recovery codes for ${useUser().email} at ${location.host}`, '', ...codes, ''].join('\n')
  return (
    <Modal
      opened
      title="Save your recovery codes"
      withCloseButton={false}
      closeOnEscape={false}
      closeOnClickOutside={false}
      onClose={onClose}
    >
      <Stack fz="sm">
        <div>Each signs you in once if you lose your key or phone. They will not be shown again.</div>
        <Copyable label="recovery codes" text={codes.join('\n')} />
        <Group justify="flex-end" gap="xs">
          <Button
            component="a"
            variant="default"
            leftSection={<Download size={16} />}
            download="selvedge-recovery-codes.txt"
            href={`data:text/plain;charset=utf-8,${encodeURIComponent(file)}`}
          >
            Download
          </Button>
          <Button onClick={onClose}>I have saved them</Button>
        </Group>
      </Stack>
    </Modal>
  )
}
