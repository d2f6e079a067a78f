/** The pages and settings that the palette finds without asking the API. */

import { type LucideIcon, PanelTop, Plus, SlidersHorizontal } from 'lucide-react'

import { may } from '@/api/permissions'
import type { OwnOrganization, UserDetails, Zone } from '@/api/types'
import { anchorOf } from '@/ui/anchors'

import { appsOf } from '../apps'
import { accountLinks, organizationTabs } from '../navigation'
import { sitePages } from './settings'

export interface Place {
  name: string
  detail: string
  icon: LucideIcon
  /** It is also found by these. */
  words?: string
  link: { to: string; params?: Record<string, string>; search?: Record<string, string>; hash?: string }
}

export function placesIn(zone: Zone, organization?: OwnOrganization): Place[] {
  const params = { zoneId: zone.id }
  const pages = sitePages.filter(({ needs }) => may(zone, needs) || (organization && may(organization, needs)))
  return [
    ...appsOf(zone).map(({ name, icon, to }) => ({ name, detail: zone.name, icon, link: { to, params } })),
    ...pages.flatMap(({ to, trail, modules }) => {
      const [app, tab] = trail.split(' › ')
      return [
        ...(tab ? [{ name: tab, detail: `${zone.name} › ${app}`, icon: PanelTop, link: { to, params } }] : []),
        ...Object.entries(modules).map(([name, words]) => {
          const link = { to, params, hash: anchorOf(name) }
          return { name, detail: `${zone.name} › ${trail}`, icon: SlidersHorizontal, words, link }
        }),
      ]
    }),
  ]
}

export function placesOf(user: UserDetails, organization?: OwnOrganization): Place[] {
  const own = accountLinks
    .filter(({ isShown }) => isShown?.(user) ?? true)
    .map(({ name, icon, to }) => ({ name, detail: 'Your account', icon, link: { to } }))
  if (!organization) return own
  const params = { accountId: organization.id }
  const addSite: Place = { name: 'Add a site', detail: organization.name, icon: Plus, link: { to: '/add-site' } }
  const tabs = organizationTabs
    .filter(({ needs }) => may(organization, needs))
    .map(({ name, icon, to }) => ({ name, detail: organization.name, icon, link: { to, params } }))
  return [...(may(organization, 'zone:edit') ? [addSite] : []), ...tabs, ...own]
}

export const wordsOf = (text: string) =>
  text
    .toLowerCase()
    .split(/[\s_›()]+/)
    .filter(Boolean)

/**
 * Those in which each typed word begins a word, with the best first. At least one must be in the place's own name or
 * other words, or a site's name alone would find all that is in it.
 */
export function matching(places: Place[], typed: string): Place[] {
  const wanted = wordsOf(typed)
  const hits = (text: string) => {
    const words = wordsOf(`${text} ${text.replaceAll('/', ' ')}`)
    return wanted.filter((start) => words.some((word) => word.startsWith(start))).length
  }
  const score = ({ name }: Place) => hits(name) + Number(name.toLowerCase().startsWith(wanted.join(' ')))
  return places
    .filter(({ name, words = '', detail }) => {
      return hits(`${name} ${words}`) > 0 && hits(`${name} ${words} ${detail}`) === wanted.length
    })
    .sort((one, other) => score(other) - score(one))
}
