import { Button, Group, NativeSelect } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { components } from '@/api/schema.gen'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { refusalOf } from '@/features/firewall/settings/lines'
import { LinesInput } from '@/features/firewall/settings/LinesDialog'
import { zonePath } from '@/features/zones/queries'
import { Confirm } from '@/ui/Confirm'
import { number } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'

type Body = components['schemas']['PurgeRequest']

const kinds = [
  {
    field: 'files',
    label: 'URL',
    plural: 'URLs',
    noun: 'URLs',
    description: 'Each with its query, in every variant, over HTTP and HTTPS.',
    example: (site: string) => `https://www.${site}/app.css?v=2`,
  },
  {
    field: 'prefixes',
    label: 'Prefix',
    plural: 'Prefixes',
    noun: 'prefixes',
    description: 'Each stands for every URL that starts with it.',
    example: (site: string) => `www.${site}/images/`,
  },
  {
    field: 'hosts',
    label: 'Host',
    plural: 'Hosts',
    noun: 'hosts',
    description: 'Each stands for every URL on that host.',
    example: (site: string) => `assets.${site}`,
  },
  {
    field: 'tags',
    label: 'Tag',
    plural: 'Tags',
    noun: 'tags',
    description: 'As your server names them in the header Cache-Tag.',
    example: () => 'product-42',
  },
] as const

const help = (
  <>
    <p>
      Once the receipt says that a purge is live, no edge serves the old copies. An edge that is offline catches up when
      it reconnects. A purge cannot be undone, and does not reach what browsers have kept.
    </p>
    <p>
      To purge related files together, have your server send a header such as <code>Cache-Tag: product-42, shop</code>.
      Visitors do not see it.
    </p>
  </>
)

export function Purge({ zone }: { zone: Zone }) {
  const [dialog, setDialog] = useState<'some' | 'everything'>()
  const close = () => setDialog(undefined)
  const call = { method: 'POST', path: `/zones/${zone.id}/purge_cache` } as const
  return (
    <Module
      title="Purge the cache"
      description="Make the edges fetch files from your server again."
      control={
        may(zone, 'cache_purge:edit') ? (
          <Group gap="xs">
            <Button onClick={() => setDialog('some')}>Custom purge</Button>
            <Button variant="default" onClick={() => setDialog('everything')}>
              Purge everything
            </Button>
          </Group>
        ) : (
          <Locked>Your roles do not let you purge.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'Purge a URL', ...call, json: { files: [kinds[0].example(zone.ascii_name)] } },
        { title: 'Purge everything', ...call, json: { purge_everything: true } },
      ]}
    >
      {dialog === 'some' && <CustomPurge zone={zone} onClose={close} />}
      {dialog === 'everything' && <PurgeEverything zone={zone} onClose={close} />}
    </Module>
  )
}

interface DialogProps {
  zone: Zone
  onClose: () => void
}

const send = (zone: Zone, body: Body) =>
  answer(api.POST('/zones/{zone_id}/purge_cache', { params: zonePath(zone.id), body }))

function PurgeEverything({ zone, onClose }: DialogProps) {
  const save = useSave({
    zone,
    send: () => send(zone, { purge_everything: true }),
    summary: () => 'Purged everything',
    onSaved: onClose,
  })
  return (
    <Confirm title={`Purge everything of ${zone.ascii_name}?`} action="Purge everything" save={save} onClose={onClose}>
      Every file will be fetched again, so your server will be busier for a while.
    </Confirm>
  )
}

function CustomPurge({ zone, onClose }: DialogProps) {
  const [kind, setKind] = useState<(typeof kinds)[number]>(kinds[0])
  const [text, setText] = useState('')
  const save = useSave({
    zone,
    send: (items: string[]) => send(zone, { [kind.field]: items }),
    summary: (_, items) => `Purged ${items.length > 1 ? `${number(items.length)} ${kind.noun}` : items.join()}`,
    onSaved: onClose,
  })
  // A URL may have commas and spaces in it.
  const items = text.split(kind.field === 'files' || kind.field === 'prefixes' ? '\n' : /[\n,]/)
  const submit = () => save.mutate(items.map((item) => item.trim()).filter(Boolean))
  return (
    <FormDialog size="lg" title="Custom purge" action="Purge" save={save} onSubmit={submit} onClose={onClose}>
      <NativeSelect
        label="Purge by"
        data={kinds.map(({ field, label }) => ({ value: field, label }))}
        value={kind.field}
        onChange={(event) => {
          setKind(kinds[event.currentTarget.selectedIndex] ?? kinds[0])
          save.reset()
        }}
      />
      <LinesInput
        data-autofocus
        required
        withAsterisk={false}
        rows={6}
        label={kind.plural}
        description={`One a line. ${kind.description}`}
        placeholder={kind.example(zone.ascii_name)}
        value={text}
        error={refusalOf(save.error, save.variables)}
        onChange={(event) => setText(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
