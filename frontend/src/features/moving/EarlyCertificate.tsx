import { Button, Group, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Move, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { packsQuery } from '@/features/tls/edge/queries'
import { Confirm } from '@/ui/Confirm'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Status } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { someNames } from './names'
import { OutsideRecords } from './OutsideRecords'
import { moveQuery } from './queries'

const help = (
  <>
    <p>
      The CNAME lets the certificate authority see our answer to its challenge while your DNS is still elsewhere. It
      moves no traffic. If that name has TXT records, the CNAME must replace them.
    </p>
    <p>Keep it for as long as your DNS is there, since renewals use it too.</p>
  </>
)

/** For a zone whose DNS is elsewhere, or whose names still wait for their certificate. */
export function EarlyCertificate({ zone }: { zone: Zone }) {
  const move = useQuery(moveQuery(zone))
  return (
    <Module
      title="Certificate"
      description="Get it before the traffic moves, and HTTPS works from the first visitor on."
      control={
        move.data && (
          <Group gap="sm">
            <Progress move={move.data} />
            {move.data.uncertified_count > 0 && may(zone, 'ssl:edit') && <TryNow zone={zone} />}
          </Group>
        )
      }
      help={help}
      api={[{ title: 'Get the records to add', path: `/zones/${zone.id}/move` }]}
    >
      <Loaded query={move} what="the records to add" rows={2}>
        {({ records, held_names, held_count, uncertified_count }) => {
          const challenges = records.filter(({ purpose }) => purpose === 'certificate')
          const these = challenges.length > 1 ? 'these CNAME records' : 'this CNAME record'
          return (
            <ModuleBody>
              {challenges.length > 0 && (
                <>
                  <Text size="sm">
                    {uncertified_count > 0
                      ? `At your DNS host, add ${these}. Selvedge notices by itself.`
                      : `Renewals need ${these} at your DNS host.`}
                  </Text>
                  <OutsideRecords records={challenges} />
                </>
              )}
              {held_count > 0 && (
                <Notice tone="info" action={may(zone, 'zone:edit') && <ProxyNow zone={zone} />}>
                  Until the certificate is here, the edges answer with the origin’s address for{' '}
                  {someNames(held_names, held_count)}.
                </Notice>
              )}
            </ModuleBody>
          )
        }}
      </Loaded>
    </Module>
  )
}

function Progress({ move }: { move: Move }) {
  if (move.proxied_count === 0) return <Status tone="neutral" label="Nothing is proxied" />
  if (move.uncertified_count > 0) return <Status tone="warning" label="Waiting" />
  return <Status tone="good" label="On every edge" />
}

/** Retrying one pack retries all of the zone's. */
function TryNow({ zone }: { zone: Zone }) {
  const packs = useQuery({ ...packsQuery(zone, 1), refetchInterval: ({ state }) => !state.data?.result.length && 5000 })
  const pack = packs.data?.result[0]
  const retry = useSave({
    zone,
    send: (pack_id: string) =>
      answer(
        api.PATCH('/zones/{zone_id}/ssl/certificate_packs/{pack_id}', {
          params: { path: { zone_id: zone.id, pack_id } },
          body: {},
        }),
      ),
    summary: () => 'Looking for the CNAME, and ordering the certificate',
    onError: showFailure('Could not try again'),
    isOnlyBegun: true,
  })
  if (!pack) return null
  return (
    <Button variant="default" loading={retry.isPending} onClick={() => retry.mutate(pack.id)}>
      Try now
    </Button>
  )
}

function ProxyNow({ zone }: { zone: Zone }) {
  const [isConfirming, confirmation] = useDisclosure()
  const save = useSave({
    zone,
    send: () =>
      answer(api.PATCH('/zones/{zone_id}', { params: zonePath(zone.id), body: { awaits_certificate: false } })),
    summary: () => `${zone.ascii_name} no longer waits for a certificate`,
    onSaved: confirmation.close,
  })
  return (
    <>
      <Button variant="default" size="xs" onClick={confirmation.open}>
        Stop waiting
      </Button>
      {isConfirming && (
        <Confirm title="Proxy without a certificate?" action="Proxy now" save={save} onClose={confirmation.close}>
          Visitors will be sent to the edges, and HTTPS will fail for them until there is a certificate.
        </Confirm>
      )}
    </>
  )
}
