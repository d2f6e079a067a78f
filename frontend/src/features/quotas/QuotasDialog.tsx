import { SimpleGrid, TextInput } from '@mantine/core'
import { useState } from 'react'

import { useWrite } from '@/features/organizations/useWrite'
import { number } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import type { Quotas } from './queries'

type Limits = Quotas['limits']

interface Props {
  title: string
  quotas: Quotas
  /** What an empty field stands for. Absent when these are the defaults themselves. */
  defaults?: Limits
  send: (limits: Limits) => Promise<unknown>
  onClose: () => void
}

const UNLIMITED = 'unlimited'

export const spoken = (limit: number | null | undefined) => (typeof limit === 'number' ? number(limit) : UNLIMITED)

const isUnreadable = (limit?: number | null) => typeof limit === 'number' && !Number.isInteger(limit)

export function QuotasDialog({ title, quotas, defaults, send, onClose }: Props) {
  const [texts, setTexts] = useState(() =>
    Object.fromEntries(Object.entries(quotas.limits).map(([name, limit]) => [name, String(limit ?? UNLIMITED)])),
  )
  const filled = Object.entries(texts).filter(([, text]) => text !== '')
  const limits = Object.fromEntries(filled.map(([name, text]) => [name, text === UNLIMITED ? null : Number(text)]))
  // JSON would turn NaN into null, which is no limit at all.
  const isSound = !Object.values(limits).some(isUnreadable)
  const save = useWrite({ send: () => send(limits), summary: () => 'Saved the quotas', onSaved: onClose })
  return (
    <FormDialog
      size="lg"
      title={title}
      action="Save"
      save={save}
      problem={save.error?.message}
      onSubmit={() => isSound && save.mutate()}
      onClose={onClose}
    >
      {defaults ? `A number, or “${UNLIMITED}”. An empty field has the default.` : 'An empty field is unlimited.'}
      <SimpleGrid cols={{ base: 1, xs: 2 }} verticalSpacing="xs">
        {quotas.resources.map(({ name, label }) => (
          <TextInput
            {...verbatim}
            key={name}
            label={label}
            placeholder={spoken(defaults?.[name])}
            value={texts[name] ?? ''}
            error={isUnreadable(limits[name]) && `Give a whole number, or “${UNLIMITED}”.`}
            onChange={(event) => setTexts({ ...texts, [name]: event.currentTarget.value.replace(/[\s,]/g, '') })}
          />
        ))}
      </SimpleGrid>
    </FormDialog>
  )
}
