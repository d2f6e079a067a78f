import { createRoute } from '@tanstack/react-router'

import { SettingsPage } from '@/features/organizations/SettingsPage'

import { organization } from './parents'

export const teamPages = [
  createRoute({ getParentRoute: () => organization, path: 'settings', component: SettingsPage }),
] as const
