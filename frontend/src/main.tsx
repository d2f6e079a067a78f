import '@fontsource-variable/bricolage-grotesque'
import '@fontsource-variable/ibm-plex-sans'
import '@fontsource-variable/jetbrains-mono'
import '@mantine/core/styles.layer.css'
import '@mantine/notifications/styles.layer.css'
import '@/ui/global.css'

import { MantineProvider } from '@mantine/core'
import { Notifications } from '@mantine/notifications'
import { QueryClientProvider } from '@tanstack/react-query'
import { RouterProvider } from '@tanstack/react-router'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'

import { noteInput } from '@/api/client'
import { isRefusal } from '@/app/fallbacks'
import { queryClient } from '@/app/queryClient'
import { router } from '@/app/router'
import { cssVariables, theme } from '@/ui/theme'

const root = document.getElementById('root')
if (!root) throw new Error('index.html has no #root element')

for (const type of ['keydown', 'pointerdown', 'pointermove', 'wheel']) {
  addEventListener(type, noteInput, { capture: true, passive: true })
}

// A page explains a refusal by the API, which is no fault of the dashboard's.
function onCaughtError(error: unknown) {
  if (!isRefusal(error)) console.error(error)
}

createRoot(root, { onCaughtError }).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
        <Notifications containerWidth={420} notificationMaxHeight="70vh" zIndex={150} />
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
)
