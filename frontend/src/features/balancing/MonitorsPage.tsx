import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { HeartPulse, Plus } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { Empty } from '@/ui/Empty'
import { some } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { Row, Rows } from '@/ui/Rows'

import { MonitorDialog } from './MonitorDialog'
import { nameOf, requestOf } from './monitors'
import { MONITOR, type Monitor, MONITORS, monitorsQuery, poolsQuery, usePoolOwner } from './queries'

const help = (
  <>
    <p>
      Every edge checks each origin of the pools that have this monitor, and sends no visitors to one that fails. So an
      origin gets one check from each edge in each interval.
    </p>
    <p>Without a monitor, an edge learns that an origin is down only when requests to it fail.</p>
  </>
)

const example = { type: 'http', path: '/health', interval: 15, expected_codes: '2xx' }

export function MonitorsPage() {
  const owner = usePoolOwner()
  const monitors = useQuery(monitorsQuery(owner.id))
  const [open, setOpen] = useState<{ monitor?: Monitor }>()
  const path = MONITORS.replace('{account_id}', owner.id)
  return (
    <Module
      title="Monitors"
      description={`How the edges tell whether an origin is healthy. All sites of ${owner.name} share them.`}
      control={
        owner.mayEdit ? (
          <Button leftSection={<Plus size={16} />} onClick={() => setOpen({})}>
            Add a monitor
          </Button>
        ) : (
          <Locked>Your roles do not let you change monitors.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List monitors', path },
        { title: 'Add one', method: 'POST', path, json: example },
      ]}
    >
      <Loaded query={monitors} what="the monitors">
        {(loaded) =>
          loaded.length === 0 ? (
            <Empty icon={HeartPulse} title="No monitors yet">
              Add one and give it to a pool, so that a failing origin is found before visitors find it.
            </Empty>
          ) : (
            <Rows label="Monitors">
              {loaded.map((monitor) => (
                <MonitorRow key={monitor.id} monitor={monitor} onEdit={() => setOpen({ monitor })} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {open && <MonitorDialog {...open} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function MonitorRow({ monitor, onEdit }: { monitor: Monitor; onEdit: () => void }) {
  const owner = usePoolOwner()
  const pools = useQuery(poolsQuery(owner.id)).data?.filter((pool) => pool.monitor === monitor.id)
  const params = { path: { account_id: owner.id, monitor_id: monitor.id } }
  const details = [
    monitor.description && requestOf(monitor),
    `Every ${monitor.interval} s`,
    monitor.type !== 'tcp' && `Expects ${monitor.expected_codes}`,
    pools && (pools.length > 0 ? `Checks ${some(pools.map(({ name }) => name))}` : 'No pool uses it'),
  ]
  return (
    <Row
      icon={<HeartPulse size={17} />}
      title={nameOf(monitor)}
      detail={details.filter(Boolean).join(' · ')}
      aside={
        owner.mayEdit && (
          <Group gap="xs">
            <RowButton verb="Edit" subject={nameOf(monitor)} onClick={onEdit} />
            <ConfirmedButton
              organization={owner}
              verb="Delete"
              subject={nameOf(monitor)}
              send={() => answer(api.DELETE(MONITOR, { params }))}
            >
              A monitor can be deleted only while no pool uses it.
            </ConfirmedButton>
          </Group>
        )
      }
    />
  )
}
