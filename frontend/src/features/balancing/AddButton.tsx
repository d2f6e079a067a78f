import { Button } from '@mantine/core'
import { Plus } from 'lucide-react'

/** Adds a row to a form. */
export function AddButton({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <div>
      <Button size="xs" variant="default" leftSection={<Plus size={14} />} onClick={onClick}>
        {children}
      </Button>
    </div>
  )
}
