import { Button, Group, Stack, Text, Title } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { History } from 'lucide-react'
import { useId } from 'react'

import { api, result } from '@/api/client'
import { Notice } from '@/ui/Notice'

import { Findings } from './Findings'
import type { DraftRule } from './wording'
import classes from './WhatIf.module.css'

interface Props {
  zoneId: string
  phase: string
  /** All the phase's rules, as they would be once the draft is saved. */
  rules: DraftRule[]
}

/** Replays the zone's recent requests under a draft, and shows whose verdicts would change. */
export function WhatIf({ zoneId, phase, rules }: Props) {
  const id = useId()
  const replay = useMutation({
    mutationFn: (tried: DraftRule[]) =>
      result(
        api.POST('/zones/{zone_id}/rulesets/phases/{phase}/what_if', {
          params: { path: { zone_id: zoneId, phase } },
          body: { rules: tried },
        }),
      ),
  })
  const isCurrent = JSON.stringify(replay.variables) === JSON.stringify(rules)
  return (
    <section className={classes.whatIf} aria-labelledby={id}>
      <Group justify="space-between" gap="sm">
        <div className={classes.heading}>
          <Title order={3} id={id}>
            What if
          </Title>
          <Text size="sm" c="dimmed">
            See what this would have done to recent requests. Nothing is saved.
          </Text>
        </div>
        <Button
          variant="default"
          leftSection={<History size={16} />}
          loading={replay.isPending}
          onClick={() => replay.mutate(rules)}
        >
          Replay recent requests
        </Button>
      </Group>
      <Stack gap="md" className={classes.outcome}>
        {replay.error && isCurrent && (
          <Notice tone="bad" title="Could not replay the requests">
            {replay.error.message}
          </Notice>
        )}
        {replay.data &&
          (isCurrent ? (
            <Findings findings={replay.data} rules={rules} />
          ) : (
            <Notice tone="neutral">The draft has changed since the last replay.</Notice>
          ))}
      </Stack>
    </section>
  )
}
