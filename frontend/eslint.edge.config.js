// For the scripts in the edge's pages. ESLint sees only what is below its working folder, so they take a second run.
import js from '@eslint/js'
import { defineConfig } from 'eslint/config'

const browser = ['document', 'fetch', 'history', 'location', 'MessageChannel', 'navigator', 'sessionStorage']

export default defineConfig(js.configs.recommended, {
  languageOptions: {
    // Old enough for phones that no longer get updates.
    ecmaVersion: 2019,
    sourceType: 'script',
    globals: Object.fromEntries(browser.map((name) => [name, 'readonly'])),
  },
})
