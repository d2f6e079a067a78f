import { Button, Modal, Stack, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'

import type { AuthorityRoot } from '@/api/types'
import { showFailure } from '@/ui/toasts'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { Expiry } from './Expiry'
import { PemFile } from './PemFile'

interface Props {
  /** Whose root it is, such as "Origin CA". */
  authority: string
  fileName: string
  read: () => Promise<AuthorityRoot>
  /** What to do with it. */
  children: ReactNode
}

export function RootButton({ read, ...props }: Props) {
  const root = useMutation({ mutationFn: read, onError: showFailure('Could not load the root certificate') })
  return (
    <>
      <Button variant="default" aria-label={`Root certificate of the ${props.authority}`} onClick={() => root.mutate()}>
        Root certificate
      </Button>
      {root.data && <RootDialog {...props} root={root.data} onClose={root.reset} />}
    </>
  )
}

type DialogProps = Omit<Props, 'read'> & { root: AuthorityRoot; onClose: () => void }

function RootDialog({ authority, fileName, root, onClose, children }: DialogProps) {
  useReturnFocus()
  return (
    <Modal opened size="lg" title={`The root of the ${authority}`} onClose={onClose}>
      <Stack fz="sm">
        {children}
        <PemFile label="Root certificate" fileName={fileName} text={root.certificate} />
        <Text size="sm" c="dimmed">
          {root.name} · <Expiry time={root.expires_on} />
          <br />
          SHA-256: <code>{root.fingerprint_sha256}</code>
        </Text>
      </Stack>
    </Modal>
  )
}
