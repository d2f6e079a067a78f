import { execFileSync } from 'node:child_process'

import { defineConfig } from '@playwright/test'

import { isThorough } from './browser/support/inspect'
import { stack } from './browser/support/stack'

// The whole browser draws a window of its own for each test, even when headless, which nearly doubles the work.
const find = 'command -v chromium-headless-shell || command -v chromium'
const chromium = process.env.CHROMIUM ?? execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim()

export default defineConfig({
  testDir: 'browser',
  // One test holds an edge still, which every other test would notice.
  workers: 1,
  forbidOnly: true,
  // `make test` has time for each feature's main journey. The side roads are tagged.
  grepInvert: isThorough ? undefined : /@thorough/,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    baseURL: stack.dashboard,
    actionTimeout: 20_000,
    launchOptions: { executablePath: chromium },
    contextOptions: { reducedMotion: 'reduce' },
    screenshot: 'only-on-failure',
  },
})
