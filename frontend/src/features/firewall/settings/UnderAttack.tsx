import { Button, Group, NativeSelect, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Siren } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { SettingControl } from '@/features/settings/SettingControl'
import { type SettingValue, settingsQuery, useZoneSetting } from '@/features/settings/useZoneSetting'
import { zonePath } from '@/features/zones/queries'
import { moment, some } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Status } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { exemptPathsInput } from './challenges'
import { refusalOf, wordsOf } from './lines'
import { LinesInput } from './LinesDialog'
import { levelOf, span } from './wording'

type Terms = SettingValue<'under_attack'>

const UNTIL_TURNED_OFF = 0
const HOUR = 3600
const DURATIONS = [HOUR / 4, HOUR, 4 * HOUR, 12 * HOUR, 24 * HOUR, 7 * 24 * HOUR, UNTIL_TURNED_OFF]
/** It ends by itself, and a colleague may end it. */
const POLL_MS = 30_000

const lengthOf = (duration: number) =>
  duration === UNTIL_TURNED_OFF ? 'Until it is turned off' : `For ${span(duration)}`

const beginning = (value: Pick<Terms, 'duration' | 'exempt_paths'>) => ({
  items: [
    { id: 'under_attack', value },
    { id: 'security_level', value: 'under_attack' },
  ],
})

function useUnderAttack(zone: Zone) {
  const setting = useZoneSetting('under_attack')
  const isOn = useZoneSetting('security_level').saved === 'under_attack'
  useQuery({ ...settingsQuery(zone.id), refetchInterval: isOn && POLL_MS })
  return { setting, terms: setting.saved, isOn }
}

/** For those who may read the firewall, on any page of a zone. */
export function UnderAttackNotice({ zone }: { zone: Zone }) {
  const { terms, isOn } = useUnderAttack(zone)
  if (!isOn || !terms) return null
  const { ends_on, exempt_paths: exempt = [] } = terms
  return (
    <Notice
      tone="warning"
      title={`Under Attack mode is on until ${ends_on ? moment(new Date(ends_on)) : 'it is turned off'}`}
      action={may(zone, 'waf:edit') && <EndButton zone={zone} terms={terms} />}
    >
      Every visitor is challenged{exempt.length > 0 && `, except at ${some(exempt)}`}. Scripts and apps that run no
      JavaScript cannot pass.
    </Notice>
  )
}

/** The quick action, likewise. While the mode is on, the notice has the button that ends it. */
export function UnderAttackButton({ zone }: { zone: Zone }) {
  const { terms, isOn } = useUnderAttack(zone)
  const [isOpen, dialog] = useDisclosure()
  if (!terms || !may(zone, 'waf:edit')) return null
  return (
    <>
      {!isOn && (
        <Button variant="default" leftSection={<Siren size={16} color="var(--bad)" />} onClick={dialog.open}>
          I’m under attack
        </Button>
      )}
      {isOpen && <TermsDialog zone={zone} terms={terms} isOn={false} onClose={dialog.close} />}
    </>
  )
}

export function UnderAttack({ zone }: { zone: Zone }) {
  const { setting, isOn } = useUnderAttack(zone)
  const [isOpen, dialog] = useDisclosure()
  const example = beginning({ duration: HOUR, exempt_paths: setting.saved?.exempt_paths })
  return (
    <Module
      title="Under Attack mode"
      description="Challenge every visitor for a while, to stop a flood of requests."
      control={
        <SettingControl setting={{ ...setting, label: 'Under Attack mode' }}>
          {(terms) => (
            <Group gap="md">
              <Status tone={isOn ? 'warning' : 'neutral'} label={isOn ? 'On' : 'Off'} />
              {setting.mayEdit && (
                <Button
                  variant="default"
                  aria-label={`${isOn ? 'Change' : 'Turn on'} Under Attack mode`}
                  onClick={dialog.open}
                >
                  {isOn ? 'Change' : 'Turn on'}
                </Button>
              )}
              {isOpen && <TermsDialog zone={zone} terms={terms} isOn={isOn} onClose={dialog.close} />}
            </Group>
          )}
        </SettingControl>
      }
      help={
        <p>
          Browsers solve the challenge by themselves in a moment. The edges know when the mode ends, so the earlier
          security level returns on time even if the dashboard is down.
        </p>
      }
      api={[{ title: 'Turn it on for an hour', method: 'PATCH', path: `/zones/${zone.id}/settings`, json: example }]}
    />
  )
}

function EndButton({ zone, terms }: { zone: Zone; terms: Terms }) {
  const params = { path: { zone_id: zone.id, setting: 'security_level' } }
  const end = useSave({
    zone,
    send: () => answer(api.PATCH('/zones/{zone_id}/settings/{setting}', { params, body: { value: terms.returns_to } })),
    summary: () => 'Turned Under Attack mode off',
    onError: showFailure('Could not turn Under Attack mode off'),
  })
  return (
    <Button size="xs" variant="default" loading={end.isPending} onClick={() => end.mutate()}>
      Turn it off
    </Button>
  )
}

interface DialogProps {
  zone: Zone
  terms: Terms
  isOn: boolean
  onClose: () => void
}

function TermsDialog({ zone, terms, isOn, onClose }: DialogProps) {
  const { duration: saved = UNTIL_TURNED_OFF, exempt_paths = [], ends_on, returns_to } = terms
  // Nobody should have to remember to end it.
  const [duration, setDuration] = useState(isOn ? saved : saved || HOUR)
  const [paths, setPaths] = useState(() => exempt_paths.join('\n'))
  const save = useSave({
    zone,
    send: (exempt: string[]) =>
      answer(
        api.PATCH('/zones/{zone_id}/settings', {
          params: zonePath(zone.id),
          body: beginning({ duration, exempt_paths: exempt }),
        }),
      ),
    summary: () => (isOn ? 'Changed Under Attack mode' : 'Turned Under Attack mode on'),
    onSaved: onClose,
  })
  return (
    <FormDialog
      title={isOn ? 'Change Under Attack mode' : 'Turn on Under Attack mode?'}
      action={isOn ? 'Save' : 'Turn on'}
      save={save}
      onSubmit={() => save.mutate(wordsOf(paths))}
      onClose={onClose}
    >
      <Text size="sm">
        Every visitor to {zone.ascii_name} will have to pass a challenge. Browsers do so by themselves; API clients,
        webhooks and apps cannot, so exempt their paths.
      </Text>
      <NativeSelect
        data-autofocus
        label="Duration"
        description={`From now. Afterwards the security level returns to ${levelOf(returns_to)?.label ?? returns_to}.`}
        data={[...new Set([...DURATIONS, saved])].map((seconds) => ({
          value: String(seconds),
          // Asking for the same duration again does not extend it.
          label: ends_on && seconds === saved ? `Until ${moment(new Date(ends_on))}, as it is` : lengthOf(seconds),
        }))}
        value={duration}
        onChange={(event) => setDuration(Number(event.currentTarget.value))}
      />
      <LinesInput
        {...exemptPathsInput}
        value={paths}
        error={refusalOf(save.error, save.variables)}
        onChange={(event) => setPaths(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
