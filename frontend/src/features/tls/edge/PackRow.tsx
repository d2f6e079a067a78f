import { Group, Stack, Text } from '@mantine/core'
import { FileBadge } from 'lucide-react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { CertificatePack, Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useSave } from '@/features/changes/useSave'
import { Copyable } from '@/ui/Copyable'
import { day, moment, some } from '@/ui/format'
import { Notice } from '@/ui/Notice'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { Expiry } from '../Expiry'
import { Hosts } from '../Hosts'
import { lookOf, recordsToAdd } from './packProgress'

export function PackRow({ zone, pack }: { zone: Zone; pack: CertificatePack }) {
  const subject = `the pack for ${some(pack.hosts)}`
  const params = { path: { zone_id: zone.id, pack_id: pack.id } }
  const retry = useSave({
    zone,
    send: () => answer(api.PATCH('/zones/{zone_id}/ssl/certificate_packs/{pack_id}', { params, body: {} })),
    summary: () => `Trying ${subject} again`,
    onError: showFailure('Could not try again'),
  })
  const mayEdit = may(zone, 'ssl:edit')
  const records = recordsToAdd(pack)
  const isStuck = records.length > 0 || pack.validation_errors.length > 0
  return (
    <Row
      icon={<FileBadge size={17} />}
      title={<Hosts hosts={pack.hosts} />}
      detail={<Facts pack={pack} />}
      aside={
        <Group gap="xs">
          <Status {...lookOf(pack)} />
          {mayEdit && isStuck && (
            <RowButton verb="Retry" subject={subject} loading={retry.isPending} onClick={() => retry.mutate()} />
          )}
          {mayEdit && pack.type !== 'universal' && (
            <ConfirmedButton
              zone={zone}
              verb="Delete"
              subject={subject}
              send={() => answer(api.DELETE('/zones/{zone_id}/ssl/certificate_packs/{pack_id}', { params }))}
            >
              The edges stop serving it at once. Names that no other certificate covers lose HTTPS.
            </ConfirmedButton>
          )}
        </Group>
      }
    >
      {isStuck && (
        <Stack gap="xs">
          <Problems pack={pack} />
          {records.map((record) => (
            <RecordToAdd key={record.name} {...record} />
          ))}
        </Stack>
      )}
    </Row>
  )
}

function Facts({ pack }: { pack: CertificatePack }) {
  const kind = pack.type === 'universal' ? 'Universal' : 'Ordered'
  const primary = pack.certificates.find(({ id }) => id === pack.primary_certificate)
  if (!primary) return kind
  const keys = [...new Set(pack.certificates.map(({ key_type }) => key_type.toUpperCase()))].join(' and ')
  const isRenewed = pack.validation_errors.length === 0
  return (
    <>
      {kind} · {keys} from {primary.issuer} · <Expiry time={primary.expires_on} isRenewed={isRenewed} />
      {isRenewed && ` · Renews ${day(new Date(primary.renews_on))}`}
    </>
  )
}

function Problems({ pack: { validation_errors, next_attempt_on } }: { pack: CertificatePack }) {
  if (validation_errors.length === 0) return null
  return (
    <Notice tone="warning">
      {validation_errors.map(({ message }) => (
        <div key={message}>{message}</div>
      ))}
      {next_attempt_on && <div>The next attempt is on {moment(new Date(next_attempt_on))}.</div>}
    </Notice>
  )
}

function RecordToAdd({ name, target }: { name: string; target: string }) {
  return (
    <Stack gap={4}>
      <Text size="sm">At your present DNS host, add a CNAME record with this name and target, and leave it there:</Text>
      <Copyable label={`CNAME name ${name}`} text={name} />
      <Copyable label={`CNAME target of ${name}`} text={target} />
    </Stack>
  )
}
