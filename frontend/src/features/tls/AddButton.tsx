import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Plus } from 'lucide-react'
import type { ReactNode } from 'react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { Locked } from '@/ui/Locked'

interface Props {
  zone: Zone
  label: string
  variant?: 'default'
  /** The dialog, while it is open. */
  children: (close: () => void) => ReactNode
}

/** A list's main button, for those who may edit SSL/TLS. */
export function AddButton({ zone, label, variant, children }: Props) {
  const [isOpen, dialog] = useDisclosure()
  if (!may(zone, 'ssl:edit')) return <Locked>Your roles do not let you change this.</Locked>
  return (
    <>
      <Button variant={variant} leftSection={<Plus size={16} />} onClick={dialog.open}>
        {label}
      </Button>
      {isOpen && children(dialog.close)}
    </>
  )
}
