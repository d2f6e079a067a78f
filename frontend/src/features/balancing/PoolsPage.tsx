import { Box, Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Plus, Server } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { Empty } from '@/ui/Empty'
import { count } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { RowButton } from '@/ui/RowButton'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

import { poolLook } from './health'
import { nameOf } from './monitors'
import { Origins } from './Origins'
import { originPolicies, PoolDialog } from './PoolDialog'
import {
  HEALTH,
  healthQuery,
  monitorsQuery,
  POOL,
  type Pool,
  POOLS,
  poolsQuery,
  type PoolStatus,
  usePoolOwner,
} from './queries'

const help = (
  <>
    <p>
      A pool is a group of origins that can stand in for one another. Each edge judges their health for itself, from the
      monitor’s checks and from the requests that it sends. This page follows the connected edges as they report.
    </p>
    <p>
      To take an origin out for maintenance, disable it. It gets no new visitors, and keeps those who have its cookie
      for the load balancer’s draining time.
    </p>
  </>
)

const example = { name: 'web', origins: [{ address: '192.0.2.1' }, { address: '192.0.2.2' }] }

export function PoolsPage() {
  const owner = usePoolOwner()
  const pools = useQuery(poolsQuery(owner.id))
  const health = useQuery(healthQuery(owner.id))
  const [open, setOpen] = useState<{ pool?: Pool }>()
  const path = POOLS.replace('{account_id}', owner.id)
  return (
    <Module
      title="Pools"
      description={`Your servers, and their health as it is now. All sites of ${owner.name} share them.`}
      control={
        owner.mayEdit ? (
          <Button leftSection={<Plus size={16} />} onClick={() => setOpen({})}>
            Add a pool
          </Button>
        ) : (
          <Locked>Your roles do not let you change pools.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List pools', path },
        { title: 'Add one', method: 'POST', path, json: example },
        { title: 'Read their health', path: HEALTH.replace('{account_id}', owner.id) },
      ]}
    >
      {health.error && (
        <Box px="var(--gutter)" pb="lg">
          <Notice tone="warning" title="Health may be out of date">
            {health.error.message}
          </Notice>
        </Box>
      )}
      <Loaded query={pools} what="the pools">
        {(loaded) =>
          loaded.length === 0 ? (
            <Empty icon={Server} title="No pools yet">
              Put your servers in a pool, and then give it to a load balancer.
            </Empty>
          ) : (
            <Rows label="Pools">
              {loaded.map((pool) => (
                <PoolRow
                  key={pool.id}
                  pool={pool}
                  status={health.data?.find(({ id }) => id === pool.id)}
                  onEdit={() => setOpen({ pool })}
                />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {open && <PoolDialog {...open} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function PoolRow({ pool, status, onEdit }: { pool: Pool; status?: PoolStatus; onEdit: () => void }) {
  const owner = usePoolOwner()
  const monitor = useQuery(monitorsQuery(owner.id)).data?.find(({ id }) => id === pool.monitor)
  const params = { path: { account_id: owner.id, pool_id: pool.id } }
  const details = [
    pool.description,
    originPolicies[pool.origin_steering.policy],
    pool.minimum_origins > 1 && `Needs ${count(pool.minimum_origins, 'healthy origin')}`,
    monitor && `Monitor: ${nameOf(monitor)}`,
  ]
  return (
    <Row
      icon={<Server size={17} />}
      title={pool.name}
      detail={details.filter(Boolean).join(' · ')}
      aside={
        <Group gap="xs">
          <Status {...poolLook(pool, status)} />
          {owner.mayEdit && (
            <>
              <RowButton verb="Edit" subject={pool.name} onClick={onEdit} />
              <ConfirmedButton
                organization={owner}
                verb="Delete"
                subject={pool.name}
                send={() => answer(api.DELETE(POOL, { params }))}
              >
                A pool can be deleted only while no load balancer uses it.
              </ConfirmedButton>
            </>
          )}
        </Group>
      }
    >
      <Origins pool={pool} status={status} />
    </Row>
  )
}
