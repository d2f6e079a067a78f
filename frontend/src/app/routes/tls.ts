import { createRoute } from '@tanstack/react-router'

import { ClientsPage } from '@/features/tls/clients/ClientsPage'
import { EdgePage } from '@/features/tls/edge/EdgePage'
import { ModePage } from '@/features/tls/mode/ModePage'
import { OriginPage } from '@/features/tls/origin/OriginPage'
import { TlsLayout } from '@/features/tls/TlsLayout'

import { zone } from './parents'

const layout = createRoute({ getParentRoute: () => zone, path: 'ssl-tls', component: TlsLayout })

const getParentRoute = () => layout

const tabs = [
  createRoute({ getParentRoute, path: '/', component: ModePage }),
  createRoute({ getParentRoute, path: 'edge-certificates', component: EdgePage }),
  createRoute({ getParentRoute, path: 'origin', component: OriginPage }),
  createRoute({ getParentRoute, path: 'client-certificates', component: ClientsPage }),
] as const

export const tls = layout.addChildren(tabs)
