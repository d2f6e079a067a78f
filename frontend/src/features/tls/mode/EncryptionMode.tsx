import { Button, Group, Radio, SimpleGrid, Skeleton } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import type { Zone } from '@/api/types'
import { originProbeQuery } from '@/features/moving/queries'
import { SettingControl } from '@/features/settings/SettingControl'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { Form } from '@/ui/Form'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Status } from '@/ui/Status'

import { type Mode, modeLabel, modeOrder, modes } from '../modes'
import { objectionTo } from './advice'
import { Legs } from './Legs'

const help = (
  <>
    <p>
      Use Full (strict) where you can: only then is the edge sure that it talks to your origin. If the origin has no
      certificate, make a free one under Origin server.
    </p>
    <p>
      When the origin’s TLS fails, visitors get error 525, and when Full (strict) refuses its certificate, error 526. In
      every mode, a request that came over plain HTTP goes on over plain HTTP; Always use HTTPS redirects those.
    </p>
  </>
)

const optionStyles = {
  label: { display: 'flex', alignItems: 'center', gap: 8, height: 20, fontWeight: 600 },
  description: { fontSize: '0.8125rem', lineHeight: 1.4 },
}

export function EncryptionMode({ zone }: { zone: Zone }) {
  const setting = useZoneSetting('ssl', modeLabel)
  const { saved, save, mayEdit } = setting
  const probe = useQuery(originProbeQuery(zone)).data
  const [choice, setChoice] = useState<{ mode: Mode; insteadOf?: Mode }>()
  // The probe's own button can save a mode too, which ends a choice that was made here.
  const mode = choice && choice.insteadOf === saved ? choice.mode : saved
  const objection = mode && objectionTo(mode, probe?.origins ?? [])
  return (
    <Module
      title="Encryption mode"
      description="A request has two legs: from the visitor to the edge, and from the edge to your origin."
      control={
        <SettingControl setting={setting}>
          {() => saved && <Status tone={saved === 'off' ? 'warning' : 'info'} label={`Set to ${modeLabel(saved)}`} />}
        </SettingControl>
      }
      help={help}
      api={setting.calls}
    >
      {mode ? (
        <Form onSubmit={() => save.mutate(mode, { onSuccess: () => setChoice(undefined) })} busy={save.isPending}>
          <ModuleBody>
            <Legs mode={mode} />
            <SimpleGrid role="radiogroup" aria-label="Encryption mode" cols={{ base: 1, xs: 2, lg: 4 }} spacing="lg">
              {modeOrder.map((one) => (
                <Radio
                  key={one}
                  name="mode"
                  styles={optionStyles}
                  label={
                    <>
                      {modeLabel(one)} {one === probe?.mode && <Status tone="good" label="Recommended" />}
                    </>
                  }
                  description={modes[one].description}
                  checked={one === mode}
                  disabled={!mayEdit && one !== mode}
                  onChange={() => setChoice({ mode: one, insteadOf: saved })}
                />
              ))}
            </SimpleGrid>
            {objection && (
              <Notice tone={mode === saved ? 'bad' : 'warning'} title={objection.title}>
                {objection.text}
              </Notice>
            )}
            {save.error && <Notice tone="bad">{save.error.message}</Notice>}
            {mayEdit && (
              <Group>
                <Button type="submit" loading={save.isPending} disabled={mode === saved}>
                  Save mode
                </Button>
              </Group>
            )}
          </ModuleBody>
        </Form>
      ) : (
        !setting.loadError && (
          <ModuleBody>
            <Skeleton height={280} />
          </ModuleBody>
        )
      )}
    </Module>
  )
}
