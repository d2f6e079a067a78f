import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Plus, Split } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useZone } from '@/features/zones/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { DomainName } from '@/ui/DomainName'
import { Empty } from '@/ui/Empty'
import { some } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

import { affinities } from './AffinityFields'
import { BalancerDialog } from './BalancerDialog'
import classes from './Balancing.module.css'
import { balancerLook, poolLook } from './health'
import {
  BALANCER,
  type Balancer,
  BALANCERS,
  balancersQuery,
  healthQuery,
  type Pool,
  poolsQuery,
  usePoolOwner,
} from './queries'
import { policies, policyOf } from './steering'

const help = (
  <>
    <p>
      A load balancer takes the place of the A, AAAA and CNAME records at its name. They stay in DNS, and are served
      again if you turn it off.
    </p>
    <p>
      If it is proxied, the edges choose an origin for each request, and try another when that is safe. If it is DNS
      only, they answer queries with the addresses of healthy origins, so visitors move only as the answers expire.
    </p>
  </>
)

const example = { name: 'www', proxied: true, default_pools: ['POOL_ID'], fallback_pool: 'POOL_ID' }

export function BalancersPage() {
  const zone = useZone()
  const owner = usePoolOwner()
  const balancers = useQuery(balancersQuery(zone.id))
  const pools = useQuery({ ...poolsQuery(owner.id), enabled: owner.mayRead }).data
  const [open, setOpen] = useState<{ balancer?: Balancer }>()
  const path = BALANCERS.replace('{zone_id}', zone.id)
  const mayEdit = may(zone, 'load_balancers:edit')
  const toPools = owner.mayEdit && (
    <ButtonLink to="/zones/$zoneId/traffic/pools" params={{ zoneId: zone.id }}>
      Start with a pool
    </ButtonLink>
  )
  return (
    <Module
      title="Load balancers"
      description="Spread a name’s traffic over pools of servers, and move it away from those that fail."
      control={
        mayEdit && owner.mayRead ? (
          <Button leftSection={<Plus size={16} />} disabled={!pools?.length} onClick={() => setOpen({})}>
            Add a load balancer
          </Button>
        ) : (
          <Locked>Your roles do not let you {mayEdit ? 'see the organization’s pools' : 'change these'}.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List load balancers', path },
        { title: 'Add one', method: 'POST', path, json: example },
      ]}
    >
      <Loaded query={balancers} what="the load balancers">
        {(loaded) =>
          loaded.length === 0 ? (
            <Empty icon={Split} title="No load balancers yet" actions={pools?.length === 0 && toPools}>
              With two servers or more, one of them can fail without taking the site with it.
            </Empty>
          ) : (
            <Rows label="Load balancers">
              {loaded.map((balancer) => (
                <BalancerRow key={balancer.id} balancer={balancer} pools={pools} onEdit={() => setOpen({ balancer })} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {open && <BalancerDialog {...open} pools={pools ?? []} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function rolesOf({ default_pools, fallback_pool, country_pools }: Balancer, id: string) {
  const countries = Object.keys(country_pools).filter((country) => country_pools[country]?.includes(id))
  const roles = [
    default_pools.includes(id) && `pool ${default_pools.indexOf(id) + 1}`,
    countries.length > 0 && `for ${some(countries)}`,
    fallback_pool === id && 'fallback',
  ]
  return roles.filter(Boolean).join(' · ')
}

function BalancerRow({ balancer, pools, onEdit }: { balancer: Balancer; pools?: Pool[]; onEdit: () => void }) {
  const zone = useZone()
  const owner = usePoolOwner()
  const health = useQuery({ ...healthQuery(owner.id), enabled: owner.mayRead })
  const statuses = health.error ? undefined : health.data
  const { name, default_pools, country_pools, fallback_pool, session_affinity } = balancer
  const ids = new Set([...default_pools, ...Object.values(country_pools).flat(), fallback_pool])
  const used = [...ids]
    .flatMap((id) => pools?.find((pool) => pool.id === id) ?? [])
    .map((pool) => ({
      ...pool,
      look: poolLook(
        pool,
        statuses?.find(({ id }) => id === pool.id),
      ),
    }))
  const look = balancerLook(
    balancer,
    used.slice(0, default_pools.length).map((pool) => pool.look),
  )
  const params = { path: { zone_id: zone.id, balancer_id: balancer.id } }
  const details = [
    balancer.description,
    balancer.proxied ? 'Proxied' : 'DNS only',
    policies[policyOf(balancer)],
    session_affinity !== 'none' && `Affinity ${affinities[session_affinity].toLowerCase()}`,
  ]
  return (
    <Row
      icon={<Split size={17} />}
      title={<DomainName name={name} />}
      detail={details.filter(Boolean).join(' · ')}
      aside={
        <Group gap="xs">
          {look && <Status {...look} />}
          {may(zone, 'load_balancers:edit') && (
            <>
              {pools && <RowButton verb="Edit" subject={name} onClick={onEdit} />}
              <ConfirmedButton
                zone={zone}
                verb="Delete"
                subject={name}
                send={() => answer(api.DELETE(BALANCER, { params }))}
              >
                The name’s DNS records are served again, if it has any. Its pools stay.
              </ConfirmedButton>
            </>
          )}
        </Group>
      }
    >
      {used.length > 0 && (
        <ul className={classes.parts} aria-label={`Pools of ${name}`}>
          {used.map((pool) => (
            <li key={pool.id} className={classes.part}>
              <div className={classes.name}>
                {pool.name} <span className={classes.note}>{rolesOf(balancer, pool.id)}</span>
              </div>
              <Status {...pool.look} />
            </li>
          ))}
        </ul>
      )}
    </Row>
  )
}
