/// <reference types="vitest/config" />
import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

const api = process.env.SELVEDGE_URL ?? 'http://localhost:8000'

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    // The Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    // Libraries change less often than the dashboard, so browsers keep them across upgrades.
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [
            { name: 'react', test: /node_modules\/(react|react-dom|scheduler)\// },
            // What only `import()` reaches stays out, and is loaded on use.
            { name: 'mantine', test: /node_modules\/@mantine\//, tags: ['$initial'] },
            { name: 'libraries', test: /node_modules/, tags: ['$initial'] },
            { name: 'shell', tags: ['$initial'] },
            // Otherwise a page would take dozens of requests, one for each icon or control that it shares.
            { name: 'common', test: /node_modules\/lucide-react\// },
            { name: 'common', minShareCount: 12 },
          ],
        },
      },
    },
  },
  // The API refuses cookie requests that come from another origin.
  server: { proxy: { '/client/v4': { target: api, changeOrigin: true, headers: { Origin: api } } } },
  test: { include: ['src/**/*.test.{ts,tsx}'] },
})
