import { Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Power, PowerOff } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { useSave } from '@/features/changes/useSave'
import { some } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { showFailure } from '@/ui/toasts'

import { type EdgeModule, modulesQuery, type OffSwitch, SWITCHES, switchesQuery } from './queries'
import { SwitchDialog } from './SwitchDialog'

const help = (
  <p>
    A switch acts at once, without a restart, and is never staged. Sites keep their settings, and get them back with the
    module. A module that <b>fails open</b> lets through, while it is off, what it would have stopped.
  </p>
)

export function SwitchesPage() {
  const modules = useQuery(modulesQuery)
  const switches = useQuery(switchesQuery)
  const [chosen, choose] = useState<EdgeModule>()
  return (
    <Module
      title="Off switches"
      description="Take a faulty part of the edge out of service. Each row says what happens then."
      help={help}
      api={[
        { title: 'List what is off', path: SWITCHES },
        { title: 'Switch a module off', method: 'POST', path: SWITCHES, json: { module: 'cache' } },
      ]}
    >
      <Loaded query={switches} what="the switches">
        {(off) => (
          <Loaded query={modules} what="the modules">
            {(loaded) => (
              <Rows label="modules">
                {loaded.map((module) => (
                  <ModuleRow
                    key={module.name}
                    module={module}
                    switches={off.filter((each) => each.module === module.name)}
                    onSwitchOff={() => choose(module)}
                  />
                ))}
              </Rows>
            )}
          </Loaded>
        )}
      </Loaded>
      {chosen && <SwitchDialog module={chosen} onClose={() => choose(undefined)} />}
    </Module>
  )
}

interface RowProps {
  module: EdgeModule
  switches: OffSwitch[]
  onSwitchOff: () => void
}

function ModuleRow({ module, switches, onSwitchOff }: RowProps) {
  const isOffEverywhere = switches.some(({ group }) => !group)
  return (
    <Row
      icon={switches.length > 0 ? <PowerOff size={17} /> : <Power size={17} />}
      title={module.title}
      detail={`${module.fails_open ? 'Fails open. ' : ''}${module.when_off}`}
      aside={
        <Group gap="xs">
          {switches.length === 0 && <Status tone="good" label="On" />}
          {switches.length > 0 && <Status tone="bad" label={isOffEverywhere ? 'Off' : 'Partly off'} />}
          {!isOffEverywhere && (
            <RowButton isDestructive verb="Switch off" subject={module.title} onClick={onSwitchOff} />
          )}
        </Group>
      }
    >
      {switches.length > 0 && (
        <Stack gap="xs">
          {switches.map((each) => (
            <SwitchLine key={each.id} title={module.title} off={each} />
          ))}
        </Stack>
      )}
    </Row>
  )
}

function SwitchLine({ title, off }: { title: string; off: OffSwitch }) {
  const place = off.group ? `in ${off.group.name}` : 'on every edge'
  const save = useSave({
    platform: true,
    send: () => answer(api.DELETE(`${SWITCHES}/{switch_id}`, { params: { path: { switch_id: off.id } } })),
    summary: () => `Switched on again: ${title} ${place}`,
    onError: showFailure('Could not switch it on'),
  })
  return (
    <Group justify="space-between" gap="xs">
      <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
        Off {place} · <TimeAgo time={off.created_on} />
        {off.comment && ` · ${off.comment}`}
        {off.ignored_by.length > 0 && ` · Too old to heed it: ${some(off.ignored_by)}`}
      </Text>
      <RowButton
        verb="Switch on"
        subject={`${title} ${place}`}
        loading={save.isPending}
        onClick={() => save.mutate()}
      />
    </Group>
  )
}
