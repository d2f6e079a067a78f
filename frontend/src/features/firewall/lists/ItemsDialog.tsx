import { Checkbox, Tabs, Text } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import type { Answer } from '@/api/client'
import { ApiError } from '@/api/errors'
import type { ApiMessage } from '@/api/types'
import { type Target, useSave } from '@/features/changes/useSave'
import { refuseIfChanged } from '@/features/dns/zoneFile'
import { FileDrop } from '@/ui/FileDrop'
import { count, list as joined, number } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Notice } from '@/ui/Notice'

import { LinesInput } from '../settings/LinesDialog'
import { describeRedirect, type Kind, kinds, type RuleList } from './kinds'
import classes from './Lists.module.css'
import type { Entry, Reading } from './reading'

const PREVIEW_DELAY_MS = 300
const PREVIEWED = 3
const OF_REDIRECTS =
  'One a line: source, target and perhaps status. Then TRUE for each of: keep the query, subdomains, subpaths, keep the rest of the path.'

async function read(source: File | string, kind: Kind) {
  const { readEntries, textOf } = await import('./reading')
  if (typeof source === 'string') return readEntries(source, kind)
  await refuseIfChanged(source)
  return readEntries(await textOf(source), kind)
}

/** The API counts items, and a file has other lines too. */
function byLine(error: unknown, entries: Entry[]) {
  if (!(error instanceof ApiError)) return error
  const problems = error.problems.map(({ message, pointer = '' }) => {
    const entry = entries[Number(/^\/(\d+)/.exec(pointer)?.[1])]
    return { message: entry ? `Line ${number(entry.line)}: ${message.replace(/^Item [\d,]+: /, '')}` : message }
  })
  return new ApiError(error.status, problems)
}

interface Props {
  list: Pick<RuleList, 'name' | 'kind' | 'num_items'>
  target: Target
  send: (entries: Entry[], replaces: boolean) => Promise<Answer<{ messages: ApiMessage[] }>>
  onClose: () => void
}

/** Takes typed items or a file of them, and shows how it read them before they are sent. */
export function ItemsDialog({ list, target, send, onClose }: Props) {
  const [draft, setDraft] = useState<{ way: string | null; text: string; file?: File; edition: number }>({
    way: 'paste',
    text: '',
    edition: 0,
  })
  const [replaces, setReplaces] = useState(false)
  const sourceOf = ({ way, text, file }: typeof draft) => (way === 'paste' ? text : (file ?? ''))
  const save = useSave({
    ...target,
    send: async () => {
      const { entries } = await read(sourceOf(draft), list.kind)
      const { data, headers } = await send(entries, replaces).catch((error: unknown) => {
        throw byLine(error, entries)
      })
      return { headers, data: { ...data, result: new Set(entries.map(({ value }) => value)).size } }
    },
    summary: (size) =>
      replaces
        ? `Replaced the items of ${list.name} with ${number(size)}`
        : `Saved ${count(size, 'item')} in ${list.name}`,
    onSaved: onClose,
  })
  const change = (part: Partial<typeof draft>) => {
    if (save.error) save.reset()
    setDraft({ ...draft, ...part, edition: draft.edition + 1 })
  }

  const [settled] = useDebouncedValue(draft, PREVIEW_DELAY_MS)
  const preview = useQuery({
    queryKey: ['preview of items', settled.edition],
    queryFn: () => read(sourceOf(settled), list.kind),
    enabled: sourceOf(settled) !== '',
    placeholderData: keepPreviousData,
    structuralSharing: false,
    staleTime: 'static',
    gcTime: 0,
  })
  const isEmpty = sourceOf(draft) === ''
  const problem = save.error ?? (isEmpty ? null : preview.error)
  return (
    <FormDialog
      size="lg"
      title={`Add items to ${list.name}`}
      action={replaces ? 'Replace the items' : 'Add'}
      save={save}
      problem={problem?.message}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Tabs value={draft.way} onChange={(way) => change({ way })}>
        <Tabs.List mb="md">
          <Tabs.Tab value="paste">Type or paste</Tabs.Tab>
          <Tabs.Tab value="upload">Upload a file</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="paste">
          <LinesInput
            data-autofocus
            aria-label="Items"
            description={list.kind === 'redirect' ? OF_REDIRECTS : 'One a line. A comment may follow it.'}
            placeholder={kinds[list.kind].example}
            rows={8}
            wrap="off"
            value={draft.text}
            onChange={(event) => change({ text: event.currentTarget.value })}
          />
        </Tabs.Panel>
        <Tabs.Panel value="upload">
          <FileDrop
            label="File of items"
            prompt="Drop a text or CSV file here"
            file={draft.file}
            onChange={(file) => change({ file })}
          />
        </Tabs.Panel>
      </Tabs>
      {!isEmpty && !problem && preview.data && <Preview reading={preview.data} />}
      {list.num_items > 0 && (
        <Checkbox
          label={`Replace the ${count(list.num_items, 'item')} in the list`}
          description="Those that are not given here are removed, in the same change."
          checked={replaces}
          onChange={() => setReplaces(!replaces)}
        />
      )}
    </FormDialog>
  )
}

function Preview({ reading: { entries, headings } }: { reading: Reading }) {
  return (
    <Notice tone="info" title={`Found ${count(entries.length, 'item')}`}>
      {entries.slice(0, PREVIEWED).map(({ line, value, comment, redirect }) => (
        <div key={line} className={classes.previewed}>
          <code>{value}</code> <bdi>{redirect ? describeRedirect(redirect) : comment}</bdi>
        </div>
      ))}
      {entries.length > PREVIEWED && <div>and {number(entries.length - PREVIEWED)} more</div>}
      {headings.length > 0 && (
        <Text size="sm" mt={4}>
          {headings.length > 1
            ? `Lines ${joined(headings.map(number))} are headings, and are`
            : `Line ${headings.join()} is a heading, and is`}{' '}
          left out.
        </Text>
      )}
    </Notice>
  )
}
