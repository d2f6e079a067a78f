import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { fieldsOf } from '@/features/balancing/fields'
import { useSave } from '@/features/changes/useSave'
import { useZone } from '@/features/zones/queries'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { blank, bodyOf, draftOf, fitted, proxyProtocols, tlsModes } from './draft'
import { APPLICATION, type Application, APPLICATIONS } from './queries'

const ORIGIN_POINTERS = ['/origin_direct', '/origin_dns', '/origin_port']
const families = { all: 'IPv4 and IPv6', ipv4: 'IPv4 only', ipv6: 'IPv6 only' }

interface Props {
  /** Without one, an application is added. */
  application?: Application
  allotted: string
  onClose: () => void
}

export function ApplicationDialog({ application, allotted, onClose }: Props) {
  const zone = useZone()
  const [draft, setDraft] = useState(application ? draftOf(application) : blank)
  const save = useSave({
    zone,
    send: () => {
      const body = bodyOf(draft, application)
      const path = { zone_id: zone.id }
      return answer(
        application
          ? api.PUT(APPLICATION, { params: { path: { ...path, app_id: application.id } }, body })
          : api.POST(APPLICATIONS, { params: { path }, body }),
      )
    },
    summary: ({ dns, protocol }) => `${application ? 'Changed' : 'Added'} ${dns.name} on ${protocol}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/dns', '/protocol', '/tls', '/proxy_protocol', ...ORIGIN_POINTERS])
  const { text, choice, flag } = fieldsOf(draft, (changed) => setDraft(fitted(changed)), errors)
  return (
    <FormDialog
      size="lg"
      title={application ? 'Edit an application' : 'Add an application'}
      action={application ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...text('name')}
        data-autofocus
        label="Name"
        description={`Such as ssh, for ssh.${zone.ascii_name}. It needs no DNS record.`}
        error={errors.fields['/dns']}
      />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NativeSelect
          {...choice('transport', { tcp: 'TCP', udp: 'UDP' })}
          label="Transport"
          description="For both, add two applications."
        />
        <TextInput
          {...text('ports')}
          label="Edge port"
          description={`A port or a range, within ${allotted || 'your allotment'}.`}
          error={errors.fields['/protocol']}
        />
      </SimpleGrid>
      <Textarea
        {...verbatim}
        required
        withAsterisk={false}
        rows={2}
        label="Origins"
        description="Addresses with ports, one a line, or one host name with its port."
        placeholder="192.0.2.1:22"
        value={draft.origins}
        error={ORIGIN_POINTERS.map((pointer) => errors.fields[pointer]).find(Boolean)}
        onChange={(event) => setDraft({ ...draft, origins: event.currentTarget.value })}
      />
      {draft.transport === 'tcp' && (
        <NativeSelect
          {...choice('tls', tlsModes)}
          label="TLS at the edge"
          description="Only for protocols that begin with TLS. Leave it off for SSH, PostgreSQL and STARTTLS."
        />
      )}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NativeSelect
          {...choice('proxy_protocol', proxyProtocols[draft.transport])}
          label="Send the client’s address"
          description="The origin must expect it."
        />
        <NativeSelect
          {...choice('connectivity', families)}
          label="Edge addresses"
          description="What the name answers with."
        />
      </SimpleGrid>
      <Checkbox
        {...flag('ip_firewall')}
        label="Apply IP access rules"
        description="Clients that the firewall’s access rules block are refused."
      />
    </FormDialog>
  )
}
