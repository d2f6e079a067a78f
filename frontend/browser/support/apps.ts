/** Apps on a page that needs no stack: bundled from folders, and served by Playwright as the edge would serve them. */

import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'

import { test as base, type Page } from '@playwright/test'

import { type Handler, scriptsFor } from '@/features/marketplace/preview/handlers'

const CHECKOUT = join(import.meta.dirname, '../../..')
export const FIRST_PARTY = join(CHECKOUT, 'backend/selvedge/marketplace/first_party')

/** Never reached: every request is answered here, or aborted. */
export const SITE = 'https://www.shop.test'
const BLANK = '<!doctype html><html lang="en"><head><title>Shop</title></head><body><main><h1>Shop</h1></main></body>'

type Options = Record<string, unknown>
export type Files = Record<string, string | object>

export interface App {
  /** A path, or the files to put in a new one. An object is written as JSON. */
  folder: string | Files
  /** INSTALL_ID, which may be `preview`. */
  id?: string
  options?: Options
  pages?: string[]
}

interface Bundle {
  error?: string
  loader: { name: string; integrity: string } | null
  files: Record<string, string>
  installs: { options: Options; handlers: Handler[] }[]
}

interface Visit {
  /** The tag goes after its `<head>`. Each character is sent as one byte if `headers` name a charset other than UTF-8. */
  html?: string
  path?: string
  headers?: Record<string, string>
  nonce?: string
}

interface Shown {
  /** As the pane does, for the app whose id is `preview`. False if no handler covers the change. */
  change: (options: Options) => Promise<boolean>
}

type Bundler = (apps: App[]) => Promise<Bundle>

export const contentOf = (file: Files[string]) => (typeof file === 'string' ? file : JSON.stringify(file))

function written(files: Files, within: string) {
  const folder = mkdtempSync(join(within, 'app-'))
  for (const [path, file] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), contentOf(file))
  }
  return folder
}

async function show(page: Page, bundler: Bundler, apps: App[], visit: Visit = {}): Promise<Shown> {
  const { loader, files, installs } = await bundler(apps)
  const { html = BLANK, path = '/', nonce } = visit
  const headers = { 'Content-Type': 'text/html; charset=utf-8', ...visit.headers }
  const sent = visit.headers?.['Content-Security-Policy']
  const isByHash = !nonce && sent?.includes("'strict-dynamic'")
  if (isByHash) Object.assign(headers, { 'Content-Security-Policy': `${sent} '${loader?.integrity}'` })
  const policy = nonce ? ` nonce="${nonce}"` : isByHash ? ' data-csp="strict-dynamic"' : sent ? ' data-csp' : ''
  const tag = loader && `<script src="/cdn-cgi/apps/${loader.name}" integrity="${loader.integrity}"${policy}></script>`
  const body = Buffer.from(
    html.replace('<head>', `<head>${tag ?? ''}`),
    headers['Content-Type'].includes('utf-8') ? 'utf8' : 'latin1',
  )
  await page.route(`${SITE}/**`, (route) => {
    const name = route.request().url().replace(`${SITE}/cdn-cgi/apps/`, '')
    const contentType = name.endsWith('.css') ? 'text/css' : 'text/javascript'
    if (name in files) return route.fulfill({ body: files[name], contentType })
    return route.request().isNavigationRequest() ? route.fulfill({ body, headers }) : route.fallback()
  })
  await page.goto(SITE + path)

  const index = apps.findIndex(({ id }) => id === 'preview')
  let [previewed, current] = [apps[index], installs[index]]
  return {
    async change(options) {
      if (!previewed || !current) throw new Error('No app has the id "preview"')
      const before = current.options
      previewed = { ...previewed, options: { ...previewed.options, ...options } }
      current = (await bundler([previewed])).installs[0]
      const scripts = current && scriptsFor(current.handlers, before, current.options)
      if (!scripts) return false
      await page.evaluate(`CloudflareApps.installs.preview.options = ${JSON.stringify(current?.options)}`)
      for (const script of scripts) await page.evaluate(script)
      return true
    },
  }
}

interface Fixtures {
  /** Opens a page with these apps. Add `page.route`s for whatever else they request. */
  showApps: (apps: App[], visit?: Visit) => Promise<Shown>
}

export const test = base.extend<Fixtures, { bundler: Bundler }>({
  // One process for all tests, because starting Python takes longer than they do.
  bundler: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const scratch = mkdtempSync(join(tmpdir(), 'selvedge-apps-'))
      const python = spawn(join(CHECKOUT, '.venv/bin/python'), ['-m', 'selvedge.marketplace.bundling'], {
        stdio: ['pipe', 'pipe', 'inherit'],
      })
      const lines = createInterface(python.stdout)[Symbol.asyncIterator]()
      await use(async (apps) => {
        const asked = apps.map(({ folder, id, ...rest }, index) => ({
          ...rest,
          folder: typeof folder === 'string' ? folder : written(folder, scratch),
          id: id ?? `install-${index}`,
          lenient: id === 'preview',
        }))
        python.stdin.write(`${JSON.stringify(asked)}\n`)
        const line = await lines.next()
        if (line.done) throw new Error('The bundler has ended')
        // oxlint-disable-next-line typescript/no-unsafe-assignment -- our own program's output
        const bundle: Bundle = JSON.parse(line.value)
        if (bundle.error) throw new Error(bundle.error)
        return bundle
      })
      python.stdin.end()
      rmSync(scratch, { recursive: true })
    },
    { scope: 'worker' },
  ],

  context: async ({ context }, use) => {
    await context.route('**', (route) => route.abort())
    await use(context)
  },

  showApps: async ({ page, bundler }, use) => use((apps, visit) => show(page, bundler, apps, visit)),
})
