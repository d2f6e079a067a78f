import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { RefreshCw, Server } from 'lucide-react'

import type { OriginProbe as Probe, Zone } from '@/api/types'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { modeLabel } from '@/features/tls/modes'
import { DomainName } from '@/ui/DomainName'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

import { originProbeQuery } from './queries'

const help = (
  <>
    <p>
      Selvedge asks the origins of your proxied records for their front page, over HTTP and over HTTPS, and judges their
      certificates as the edges do. Nothing changes until you choose a mode.
    </p>
    <p>The probe comes from the control plane, so an origin that admits only the edges will not answer it.</p>
  </>
)

export function OriginProbe({ zone }: { zone: Zone }) {
  const probe = useQuery(originProbeQuery(zone))
  return (
    <Module
      title="What your origins support"
      description="The strictest encryption mode that works with all of them."
      control={
        <Button
          variant="default"
          leftSection={<RefreshCw size={15} />}
          loading={probe.isFetching}
          onClick={() => void probe.refetch()}
        >
          Probe again
        </Button>
      }
      help={help}
      api={[{ title: 'Probe the origins', path: `/zones/${zone.id}/ssl/origin_probe` }]}
    >
      <Loaded query={probe} what="what your origins support" rows={2}>
        {(found) => (
          <>
            <ModuleBody>
              <Proposal probe={found} />
            </ModuleBody>
            {found.origins.length > 0 && (
              <Rows label="Origins">
                {found.origins.map((origin, index) => (
                  <OriginRow key={index} {...origin} />
                ))}
              </Rows>
            )}
          </>
        )}
      </Loaded>
    </Module>
  )
}

function Proposal({ probe: { mode, reason, origins } }: { probe: Probe }) {
  const setting = useZoneSetting('ssl', modeLabel)
  const present = setting.saved
  if (!mode) return <Notice tone={origins.length > 0 ? 'warning' : 'neutral'}>{reason}</Notice>
  if (mode === present) {
    return (
      <Notice tone="good" title={`${modeLabel(mode)} is in use, and is the strictest mode that works`}>
        {reason}
      </Notice>
    )
  }
  const fails = origins.some(({ modes }) => modes.length > 0 && !modes.some((one) => one === present))
  return (
    <Notice
      tone={present && present !== 'off' && fails ? 'warning' : 'info'}
      title={`We propose ${modeLabel(mode)}`}
      action={
        setting.mayEdit && (
          <Button loading={setting.save.isPending} onClick={() => setting.set(mode)}>
            Use {modeLabel(mode)}
          </Button>
        )
      }
    >
      {reason}{' '}
      {present && `The site is set to ${modeLabel(present)}${fails && present !== 'off' ? ', which would fail' : ''}.`}
    </Notice>
  )
}

function OriginRow({ host, origin, modes: [strictest], detail }: Probe['origins'][number]) {
  return (
    <Row
      icon={<Server size={17} />}
      title={<DomainName name={host} />}
      detail={origin ? `${origin} · ${detail}` : detail}
      aside={
        strictest ? (
          <Status tone={strictest === 'strict' ? 'good' : 'info'} label={modeLabel(strictest)} />
        ) : (
          <Status tone="warning" label="No mode found" />
        )
      }
    />
  )
}
