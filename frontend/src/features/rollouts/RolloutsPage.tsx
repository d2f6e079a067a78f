import { useQuery } from '@tanstack/react-query'
import { Milestone } from 'lucide-react'

import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { useListing } from '@/ui/useListing'

import { PlanModule } from './PlanModule'
import { ROLLOUTS, rolloutsQuery } from './queries'
import { RolloutRow } from './RolloutRow'

const help = (
  <p>
    One candidate is tried at a time, and other changes flow past it. It is reverted if its edges refuse it, crash,
    restart or fall silent, or if they fail or block more than their own past and the other edges suggest. A rule
    against an attack is meant to block more, so promote that at once.
  </p>
)

export function RolloutsPage() {
  const { page, turnTo } = useListing()
  const rollouts = useQuery(rolloutsQuery({ page }))
  return (
    <>
      <Module
        title="Rollouts"
        description="Changes that reach every site go to a few edges first."
        help={help}
        api={[
          { title: 'List rollouts', path: ROLLOUTS },
          { title: 'Promote one', method: 'POST', path: `${ROLLOUTS}/ROLLOUT_ID/promote` },
        ]}
      >
        <PagedRows
          query={rollouts}
          noun="rollout"
          row={(rollout) => <RolloutRow rollout={rollout} />}
          empty={
            <Empty icon={Milestone} title="No rollouts yet">
              Once there are canaries, new managed rules and your own rules go to them first.
            </Empty>
          }
          onPage={turnTo}
        />
      </Module>
      <PlanModule />
    </>
  )
}
