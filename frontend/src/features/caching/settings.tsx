import { useQuery } from '@tanstack/react-query'

import type { Zone } from '@/api/types'
import { span } from '@/features/firewall/settings/wording'
import { SettingSelect } from '@/features/settings/SettingSelect'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { settingsQuery, useZoneSetting } from '@/features/settings/useZoneSetting'
import { moment } from '@/ui/format'
import { Module } from '@/ui/Module'

export function DevelopmentMode({ zone }: { zone: Zone }) {
  const setting = useZoneSetting('development_mode')
  const { data, dataUpdatedAt } = useQuery(settingsQuery(zone.id))
  const seconds = data?.find(({ id }) => id === 'development_mode')?.time_remaining
  return (
    <Module
      title="Development mode"
      description={
        seconds
          ? `Every request goes to your server until ${moment(new Date(dataUpdatedAt + 1000 * seconds))}.`
          : 'Send every request to your server for 3 hours, to see your changes at once.'
      }
      control={<SettingSwitch setting={setting} />}
      help={
        <p>
          It ends by itself. What was cached before is kept and served again afterwards, so purge the files that you
          have changed.
        </p>
      }
      api={setting.calls}
    />
  )
}

const levels = [
  { value: 'aggressive', label: 'Standard', effect: 'Each query string has its own copy of a file.' },
  { value: 'simplified', label: 'Ignore query string', effect: 'All query strings share one copy of a file.' },
  { value: 'basic', label: 'No query string', effect: 'A request with a query string goes to your server.' },
] as const

const levelOf = (wanted: string | undefined) => levels.find(({ value }) => value === wanted) ?? levels[0]

export function CachingLevel() {
  const setting = useZoneSetting('cache_level', (level) => levelOf(level).label)
  return (
    <Module
      title="Caching level"
      description={levelOf(setting.saved).effect}
      control={<SettingSelect setting={setting} options={levels.map(({ value, label }) => ({ value, label }))} />}
      help={
        <p>
          Keep Standard if your pages name versions, as in <code>app.css?v=2</code>. To ignore only some parameters,
          such as those of a campaign, use a cache rule.
        </p>
      }
      api={setting.calls}
    />
  )
}

const lifetimes = [0, 60, 300, 1800, 3600, 14_400, 86_400, 604_800, 2_592_000, 31_536_000]

const nameLifetime = (seconds: number) => (seconds ? span(seconds) : 'As my server says')

export function BrowserCacheTtl() {
  const setting = useZoneSetting('browser_cache_ttl', nameLifetime)
  const offered = [...new Set([...lifetimes, setting.saved ?? 0])].toSorted((a, b) => a - b)
  return (
    <Module
      title="Browser cache TTL"
      description="The shortest time for which browsers keep a cached file."
      control={
        <SettingSelect setting={setting} options={offered.map((value) => ({ value, label: nameLifetime(value) }))} />
      }
      help={
        <p>
          A longer lifetime from your server stays as it is. No purge reaches a browser, so choose a long one only if a
          changed file gets a new name.
        </p>
      }
      api={setting.calls}
    />
  )
}
