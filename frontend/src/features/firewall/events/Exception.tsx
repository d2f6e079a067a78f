import { Button, Checkbox, Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Notice } from '@/ui/Notice'

import { ExpressionText } from '../expression/ExpressionText'
import classes from './Events.module.css'
import { exceptionQuery, type SecurityEvent } from './queries'

/** Says what the smallest exception for an event would allow, and makes it in one click. */
export function Exception({ zone, event }: { zone: Zone; event: SecurityEvent }) {
  const [isForEveryone, setForEveryone] = useState(false)
  const proposal = useQuery(exceptionQuery(zone, event, isForEveryone))
  const save = useSave({
    zone,
    send: () =>
      answer(
        api.POST('/zones/{zone_id}/security/events/{event_id}/exception', {
          params: { path: { zone_id: zone.id, event_id: event.id } },
          body: { for_everyone: isForEveryone },
        }),
      ),
    summary: () => 'Added an exception',
  })
  if (save.data) {
    return (
      <Notice tone="good" title="The exception is in place">
        {save.data.data.result.summary}
      </Notice>
    )
  }
  return (
    <Stack gap={8} role="group" aria-label="Exception" className={classes.exception}>
      <Text size="sm" fw={600}>
        Was this a mistake?
      </Text>
      <Loaded query={proposal} what="the exception" rows={2}>
        {({ summary, rule, is_only_for_everyone }) => (
          <>
            <Text size="sm">{summary}</Text>
            {rule && (
              <div className={classes.expression}>
                <ExpressionText text={rule.expression} />
              </div>
            )}
            {save.error && <Notice tone="bad">{save.error.message}</Notice>}
            {(rule !== null || isForEveryone || is_only_for_everyone) &&
              (may(zone, 'waf:edit') ? (
                <Group gap="sm">
                  <Button
                    size="xs"
                    // What is on show must be what the click does.
                    disabled={!rule || proposal.isPlaceholderData}
                    loading={save.isPending}
                    onClick={() => save.mutate()}
                  >
                    Add the exception
                  </Button>
                  {event.source !== 'managed_rule' && (
                    <Checkbox
                      size="xs"
                      label="For every visitor, not only this address"
                      checked={isForEveryone}
                      onChange={() => setForEveryone(!isForEveryone)}
                    />
                  )}
                </Group>
              ) : (
                <Locked>Your roles do not let you add it.</Locked>
              ))}
          </>
        )}
      </Loaded>
    </Stack>
  )
}
