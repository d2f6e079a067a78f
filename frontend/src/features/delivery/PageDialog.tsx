import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Fragment, useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { LinesInput } from '@/features/firewall/settings/LinesDialog'
import { FormDialog } from '@/ui/FormDialog'

import { type CustomPage, PAGE_ROUTE, pagePath, pageQuery, subjectOf } from './queries'

const STARTER = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Sorry</title>
<style>
  body { font-family: system-ui; max-width: 40rem; margin: 12vh auto; padding: 0 1rem }
</style>
::ERROR_BOX::
<p>Ray ID: ::RAY_ID::</p>
</html>
`

const tokens = {
  '::ERROR_BOX::': 'what went wrong',
  '::STATUS::': 'the status code',
  '::RAY_ID::': 'the request’s id',
  '::CLIENT_IP::': 'the visitor’s address',
  '::GEO::': 'their country',
}

interface Props {
  zone: Zone
  page: CustomPage
  onClose: () => void
}

export function PageDialog({ zone, page, onClose }: Props) {
  const saved = useQuery(pageQuery(zone.id, page.id))
  const [typed, setTyped] = useState<string>()
  const content = typed ?? (saved.data ? (saved.data.content ?? STARTER) : '')
  const params = pagePath(zone.id, page.id)
  const save = useSave({
    zone,
    send: () => answer(api.PUT(PAGE_ROUTE, { params, body: { state: 'customized', content } })),
    summary: () => `Saved ${subjectOf(page)}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/content'])
  return (
    <FormDialog
      size="xl"
      title={`Edit ${subjectOf(page)}`}
      action="Save"
      save={save}
      problem={saved.error?.message ?? errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <LinesInput
        data-autofocus
        label="HTML"
        rows={14}
        wrap="off"
        readOnly={!saved.data}
        value={content}
        error={errors.fields['/content']}
        onChange={(event) => setTyped(event.currentTarget.value)}
      />
      <Text size="sm" c="dimmed">
        The edge fills in{' '}
        {Object.entries(tokens).map(([token, meaning], index) => (
          <Fragment key={token}>
            {index > 0 && ', '}
            <code>{token}</code> ({meaning})
          </Fragment>
        ))}
        .
      </Text>
    </FormDialog>
  )
}
