import { SettingDialog } from '@/features/settings/SettingDialog'
import { SettingSelect } from '@/features/settings/SettingSelect'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { count } from '@/ui/format'
import { Module } from '@/ui/Module'

import { LinesDialog, SavedLines } from './LinesDialog'
import { levelOf, levels, span } from './wording'

export function SecurityLevel() {
  const setting = useZoneSetting('security_level', (level) => levelOf(level)?.label ?? level)
  // That one is begun with a duration, in a dialog of its own.
  const options = levels.filter(({ value }) => value !== 'under_attack' || value === setting.saved)
  return (
    <Module
      title="Security level"
      description={levelOf(setting.saved)?.effect ?? 'Challenge visitors who have just been blocked.'}
      control={<SettingSelect setting={setting} options={options.map(({ value, label }) => ({ value, label }))} />}
      help={
        <>
          <p>
            Each blocked request adds 5 points to its address’s threat score for 15 minutes. The levels challenge from a
            score of 50, 25, 15 and 1. Each edge keeps its own scores, and uses no outside list.
          </p>
          <p>A challenge is a small puzzle that a browser solves by itself. Most scripts and apps cannot.</p>
        </>
      }
      api={setting.calls}
    />
  )
}

export const exemptPathsInput = {
  label: 'Exempt paths',
  description: 'One a line. Each stands for every path that starts with it.',
  placeholder: '/api/\n/webhooks/',
}

export function ExemptPaths() {
  const setting = useZoneSetting('under_attack')
  const { save, saved, calls } = setting
  return (
    <Module
      title="Exempt paths"
      description="Where neither the security level nor Under Attack mode challenges anyone."
      control={
        <SettingDialog
          setting={setting}
          summary={({ exempt_paths: paths = [] }) => (paths.length > 0 ? count(paths.length, 'path') : 'None')}
        >
          {(terms, close) => (
            <LinesDialog
              {...exemptPathsInput}
              saved={terms.exempt_paths ?? []}
              save={save}
              onSubmit={(exempt_paths) =>
                save.mutate({ ...terms, duration: undefined, exempt_paths }, { onSuccess: close })
              }
              onClose={close}
            />
          )}
        </SettingDialog>
      }
      help={
        <p>
          Name what no browser calls, such as an API, webhooks and health checks, since those cannot solve a challenge.
          Your rules still apply there.
        </p>
      }
      api={calls}
    >
      <SavedLines lines={saved?.exempt_paths} />
    </Module>
  )
}

const lifetimes = (
  [300, 900, 1800, 2700, 3600, 7200, 10800, 14400, 28800, 57600, 86400, 604800, 2592000, 31536000] as const
).map((value) => ({ value, label: span(value) }))

export function ChallengePassage() {
  const setting = useZoneSetting('challenge_ttl', span)
  return (
    <Module
      title="Challenge passage"
      description="How long a visitor who has solved a challenge is spared the next."
      control={<SettingSelect setting={setting} options={lifetimes} />}
      help={
        <p>
          The visitor gets a cookie that every edge accepts, on all this site’s hosts, from the same address and
          browser. Rules that block still apply. Lowering this also shortens the cookies that have been given.
        </p>
      }
      api={setting.calls}
    />
  )
}

export function PrivacyPass() {
  const setting = useZoneSetting('privacy_pass')
  return (
    <Module
      title="Privacy Pass"
      description="Let one solved challenge earn anonymous tokens, which pass later ones."
      control={<SettingSwitch setting={setting} />}
      help={
        <p>
          A client that speaks Privacy Pass gets 30 tokens that cannot be linked to it, and spends one in place of a
          challenge, for example after its address has changed. The challenge page then has the status 401 instead of
          403. Other browsers notice no difference.
        </p>
      }
      api={setting.calls}
    />
  )
}
