import { keysOf } from '@/ui/keys'

import type { Subject } from './subject'

/** The top lists. `filter` is the live tail's, for one of their values. */
export const topics = {
  zones: { title: 'Top sites', unknown: 'Not known', filter: undefined },
  paths: { title: 'Top paths', unknown: 'No path', filter: 'path' },
  countries: { title: 'Top countries', unknown: 'Not known', filter: 'country' },
  addresses: { title: 'Top addresses', unknown: 'Left out', filter: 'client_ip' },
} as const

export type Topic = keyof typeof topics

export const topicsOf = ({ zone }: Subject) => keysOf(topics).filter((topic) => !zone || topic !== 'zones')
