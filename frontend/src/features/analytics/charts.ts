/** Every chart, as the figures that it takes from one step of the traffic, or from its totals. */

import type { Tone } from '@/ui/Status'
import type { Timeline } from '@/ui/timeline'
import { bytes, milliseconds, percent, percentOf } from '@/ui/units'

import type { Figures, Traffic } from './queries'

export interface Chart extends Pick<Timeline, 'shape' | 'unit' | 'showsSum'> {
  title: string
  description: string
  help: string
  series: { name: string; tone: Tone; of: (figures: Figures) => number | null }[]
}

const withStatus =
  (pattern: RegExp) =>
  ({ requests }: Figures) =>
    Object.entries(requests.http_status).reduce((sum, [status, times]) => sum + (pattern.test(status) ? times : 0), 0)

export const charts = {
  requests: {
    title: 'Requests',
    description: 'All that the edges answered for proxied names.',
    help: 'Every request counts once, also one that was blocked or redirected. Names that are not proxied never reach an edge. A pin above a chart marks changes: click it to see what they did.',
    showsSum: true,
    series: [
      { name: 'Cached', tone: 'good', of: ({ requests }) => requests.cached },
      { name: 'Not cached', tone: 'info', of: ({ requests }) => requests.uncached },
    ],
  },
  statuses: {
    title: 'Status codes',
    description: 'What visitors were answered.',
    help: 'Codes from 520 to 526, and 530, are the edge’s own: your origin gave it no answer that it could pass on. The firewall answers 403, and rate limits 429.',
    series: [
      { name: '2xx', tone: 'good', of: withStatus(/^2/) },
      { name: '3xx', tone: 'info', of: withStatus(/^3/) },
      { name: '4xx', tone: 'warning', of: withStatus(/^4/) },
      { name: '5xx', tone: 'bad', of: withStatus(/^5/) },
      { name: 'Other', tone: 'neutral', of: withStatus(/^[^2-5]/) },
    ],
  },
  latency: {
    title: 'Origin latency',
    description: 'How long your servers took to begin an answer.',
    help: 'Half of the answers began within the median, and all but one in a hundred within the 99th percentile. These are read from histograms, so they are close but not exact. Answers from the cache do not count.',
    shape: 'lines',
    unit: milliseconds,
    series: [
      { name: 'Median', tone: 'info', of: ({ origin }) => origin.p50_ms },
      { name: '90th percentile', tone: 'warning', of: ({ origin }) => origin.p90_ms },
      { name: '99th percentile', tone: 'bad', of: ({ origin }) => origin.p99_ms },
    ],
  },
  bandwidth: {
    title: 'Bandwidth',
    description: 'What the edges sent to visitors.',
    help: 'These are the bytes of bodies, after compression and without headers. A kB is 1,000 bytes.',
    unit: bytes,
    showsSum: true,
    series: [
      { name: 'Cached', tone: 'good', of: ({ bandwidth }) => bandwidth.cached },
      { name: 'Not cached', tone: 'info', of: ({ bandwidth }) => bandwidth.uncached },
    ],
  },
  cacheRatio: {
    title: 'Cache ratio',
    description: 'The share that the cache answered.',
    help: 'Files such as images, styles and scripts are cached by default. Pages are cached only if a cache rule says so.',
    shape: 'lines',
    unit: percent,
    series: [
      { name: 'Of requests', tone: 'good', of: ({ requests }) => percentOf(requests.cached, requests.all) },
      { name: 'Of bytes', tone: 'info', of: ({ bandwidth }) => percentOf(bandwidth.cached, bandwidth.all) },
    ],
  },
  threats: {
    title: 'Threats',
    description: 'Requests that the firewall stopped.',
    help: 'A site’s security events, under Firewall, say which rule stopped each one, and whose it was.',
    series: [{ name: 'Blocked or challenged', tone: 'bad', of: ({ threats }) => threats.all }],
  },
  dns: {
    title: 'DNS queries',
    description: 'For all names, proxied or not.',
    help: 'Resolvers keep answers for a while and share them among their users, so there are far fewer queries than visitors.',
    series: [{ name: 'Queries', tone: 'info', of: ({ dns }) => dns.queries }],
  },
} satisfies Record<string, Chart>

/** Totals are the API's, since neither ratios nor percentiles add up. */
export const timelineOf = (
  { shape, unit, showsSum, series }: Chart,
  { timeseries, totals, step_seconds }: Traffic,
): Timeline => ({
  shape,
  unit,
  showsSum,
  starts: timeseries.map(({ since }) => Date.parse(since)),
  stepMs: step_seconds * 1000,
  series: series.map(({ name, tone, of }) => ({ name, tone, values: timeseries.map(of), total: of(totals) })),
})
