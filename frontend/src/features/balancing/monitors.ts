import type { MonitorDraft } from './queries'

export function requestOf({ type, method, path, port }: MonitorDraft) {
  const request = type === 'tcp' ? 'TCP' : `${type.toUpperCase()} ${method} ${path}`
  return port ? `${request} on port ${port}` : request
}

export const nameOf = (monitor: MonitorDraft) => monitor.description || requestOf(monitor)

export const headerText = (header: MonitorDraft['header']) =>
  Object.entries(header)
    .flatMap(([name, values]) => values.map((value) => `${name}: ${value}`))
    .join('\n')

/** One "Name: value" a line. The API judges the names. */
export function readHeaders(text: string): MonitorDraft['header'] {
  const header = new Map<string, string[]>()
  for (const line of text.split('\n').filter((each) => each.trim())) {
    const [name = '', ...rest] = line.split(':')
    header.set(name.trim(), [...(header.get(name.trim()) ?? []), rest.join(':').trim()])
  }
  return Object.fromEntries(header)
}
