import { Radio, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors, hasStatus } from '@/api/errors'
import type { HostAssociations, Zone } from '@/api/types'
import { SettingDialog } from '@/features/settings/SettingDialog'
import { type Setting, useSetting } from '@/features/settings/useSetting'
import { zonePath } from '@/features/zones/queries'
import { count } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Module, ModuleBody } from '@/ui/Module'

import { Hosts, HostsInput } from '../Hosts'
import { askingHostsQuery } from './queries'

/** The list is replaced whole, so a draft keeps the version that it began from. */
type Asking = HostAssociations & { etag?: string }

const ways = [
  {
    required: true,
    label: 'Refuse them',
    description: 'Over plain HTTP too. Give your devices their certificates first.',
  },
  {
    required: false,
    label: 'Let them through',
    description: 'Your origin is told in the header Cf-Cert-Verified, and decides.',
  },
]

const help = (
  <>
    <p>
      A browser asks its user to choose a certificate when it opens one of these hosts, so keep your public pages on
      others.
    </p>
    <p>
      Where one is required, a request without it gets error 403. With a valid one, your origin learns whose it is from
      the headers <code>Cf-Cert-Subject-DN</code> and <code>Cf-Cert-Fingerprint-SHA256</code>.
    </p>
  </>
)

const summaryOf = ({ hostnames, required }: HostAssociations) =>
  hostnames.length === 0 ? 'None' : `${required ? 'Required' : 'Optional'} on ${count(hostnames.length, 'host')}`

export function AskingHosts({ zone }: { zone: Zone }) {
  const { data, error } = useQuery(askingHostsQuery(zone))
  const saved = data && { ...data.result, etag: data.etag }
  const params = zonePath(zone.id)
  const path = `/zones/${zone.id}/certificate_authorities/hostname_associations`
  const setting = useSetting<Asking>({
    zone,
    label: 'the hosts that ask for a certificate',
    needs: 'ssl:edit',
    saved,
    loadError: error,
    send: ({ etag, ...body }) =>
      answer(
        api.PUT('/zones/{zone_id}/certificate_authorities/hostname_associations', {
          params,
          body,
          headers: { 'If-Match': etag },
        }),
      ),
    calls: [
      { title: 'List them', path },
      { title: 'Replace them', method: 'PUT', path, json: data?.result },
    ],
  })
  return (
    <Module
      title="Hosts that ask for one"
      description="Where the edges ask visitors for a client certificate."
      control={
        <SettingDialog setting={setting} summary={summaryOf}>
          {(value, close) => <HostsDialog setting={setting} saved={value} onClose={close} />}
        </SettingDialog>
      }
      help={help}
      api={setting.calls}
    >
      {!!saved?.hostnames.length && (
        <ModuleBody>
          <Text fw={500} fz={15} style={{ overflowWrap: 'anywhere' }}>
            <Hosts hosts={saved.hostnames} />
          </Text>
        </ModuleBody>
      )}
    </Module>
  )
}

interface DialogProps {
  setting: Setting<Asking>
  saved: Asking
  onClose: () => void
}

function HostsDialog({ setting: { save }, saved, onClose }: DialogProps) {
  const [draft, setDraft] = useState(saved)
  const errors = formErrors(save.error, ['/hostnames'])
  const problem = hasStatus(save.error, 412)
    ? 'Someone has changed this list meanwhile. Reload the page to see it.'
    : errors.rest
  return (
    <FormDialog
      size="lg"
      title="Hosts that ask for a client certificate"
      action="Save"
      save={save}
      problem={problem}
      onSubmit={() => save.mutate(draft, { onSuccess: onClose })}
      onClose={onClose}
    >
      <HostsInput
        data-autofocus
        description="Full names, one a line. A wildcard such as *.example.com stands for every name below."
        initial={saved.hostnames}
        error={errors.fields['/hostnames']}
        onChange={(hostnames) => setDraft({ ...draft, hostnames })}
      />
      <Stack role="radiogroup" aria-labelledby="without-one" gap="sm">
        <Text id="without-one" size="sm" fw={500}>
          Visitors without a valid certificate
        </Text>
        {ways.map(({ required, ...texts }) => (
          <Radio
            key={texts.label}
            {...texts}
            name="required"
            checked={required === draft.required}
            onChange={() => setDraft({ ...draft, required })}
          />
        ))}
      </Stack>
    </FormDialog>
  )
}
