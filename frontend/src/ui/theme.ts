import {
  Button,
  createTheme,
  type CSSVariablesResolver,
  Input,
  Loader,
  Modal,
  Notification,
  Switch,
} from '@mantine/core'

const body = "'IBM Plex Sans Variable', system-ui, sans-serif"

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: { light: 7, dark: 6 },
  black: '#171b33',
  // prettier-ignore
  colors: {
    indigo: [
      '#eef0fc', '#dce0f7', '#bcc4f0', '#a3aeec', '#8290e0', '#6474d3', '#4c5dc7', '#34449f', '#283580', '#19214a',
    ],
    red: [
      '#fdeeee', '#fad9da', '#f6b3b6', '#f5969b', '#ef7a81', '#e04d57', '#c92a36', '#b4222e', '#991b26', '#7a141d',
    ],
    dark: [
      '#e6e8f4', '#c3c7dd', '#a0a6c4', '#8188ab', '#383f63', '#272d4c', '#1d223d', '#161a30', '#0f1223', '#0a0c19',
    ],
  },
  fontFamily: body,
  fontFamilyMonospace: "'JetBrains Mono Variable', ui-monospace, monospace",
  headings: {
    fontFamily: `'Bricolage Grotesque Variable', ${body}`,
    fontWeight: '600',
    sizes: {
      h1: { fontSize: 'clamp(1.5rem, 4vw, 1.875rem)', lineHeight: '1.2' },
      h2: { fontSize: '1.1875rem', lineHeight: '1.3' },
      h3: { fontSize: '1rem', lineHeight: '1.4' },
    },
  },
  defaultRadius: 'md',
  radius: { md: '0.4375rem', lg: '0.75rem' },
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    Button: Button.extend({ defaultProps: { fw: 500 } }),
    InputWrapper: Input.Wrapper.extend({
      defaultProps: { inputWrapperOrder: ['label', 'input', 'error', 'description'] },
      styles: { label: { marginBottom: 4, fontWeight: 500 } },
    }),
    Switch: Switch.extend({ defaultProps: { withThumbIndicator: false } }),
    Loader: Loader.extend({ defaultProps: { size: 'sm' } }),
    Modal: Modal.extend({
      defaultProps: {
        radius: 'lg',
        // Otherwise its <header> counts as a second banner.
        attributes: { header: { role: 'presentation' } },
        padding: 'lg',
        overlayProps: { color: '#0a0c19', backgroundOpacity: 0.55 },
        closeButtonProps: { 'aria-label': 'Close' },
      },

      styles: {
        content: { border: '1px solid var(--line)' },
        title: { font: '600 1.1875rem/1.3 var(--mantine-font-family-headings)', overflowWrap: 'anywhere' },
      },
    }),
    Notification: Notification.extend({
      defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } },
      classNames: { root: 'toast' },
    }),
  },
})

/** Mantine's own greys and reds fall short of WCAG AA on our surfaces. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#5b6078',
    '--mantine-color-placeholder': '#72768a',
    '--mantine-color-error': '#b4222e',
    '--mantine-color-disabled-color': '#5b6078',
    '--mantine-color-indigo-light-hover': '#dce0f7',
  },
  dark: {
    '--mantine-color-anchor': '#a3aeec',
    '--mantine-color-placeholder': '#8a91b3',
    '--mantine-color-error': '#f5969b',
    '--mantine-color-disabled-color': '#a0a6c4',
  },
})
