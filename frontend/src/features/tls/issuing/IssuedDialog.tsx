import { Button, Modal, Stack } from '@mantine/core'
import { useBlocker } from '@tanstack/react-router'
import type { ReactNode } from 'react'

import { Notice } from '@/ui/Notice'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { fileStem } from '../pem'
import { PemFile } from '../PemFile'

export interface Issued {
  /** What it is for. The files are named after it. */
  name: string
  certificate: string
  /** Only if this browser made it. */
  key?: string
}

interface Props {
  issued: Issued
  onClose: () => void
  /** How to install it. */
  children: ReactNode
}

export function IssuedDialog({ issued: { name, certificate, key }, onClose, children }: Props) {
  useReturnFocus()
  // This page holds the key's only copy.
  useBlocker({
    disabled: !key,
    shouldBlockFn: () => !confirm('Leave without the private key? It cannot be shown again.'),
  })
  return (
    <Modal
      opened
      size="lg"
      title={key ? 'Save the certificate and its key' : 'Save the certificate'}
      withCloseButton={!key}
      closeOnEscape={!key}
      closeOnClickOutside={false}
      onClose={onClose}
    >
      <Stack fz="sm">
        {key && (
          <Notice tone="warning" title="The private key is shown only now">
            It was made in this browser, and Selvedge has no copy. If you lose it, revoke the certificate and make
            another.
          </Notice>
        )}
        <PemFile label="Certificate" fileName={`${fileStem(name)}.pem`} text={certificate} />
        {key && <PemFile label="Private key" fileName={`${fileStem(name)}.key`} text={key} />}
        <div>{children}</div>
        <Button ml="auto" onClick={onClose}>
          {key ? 'I have saved them' : 'Done'}
        </Button>
      </Stack>
    </Modal>
  )
}
