import { Anchor, Stack, type StackProps, Text, Title } from '@mantine/core'
import { Link, useLocation } from '@tanstack/react-router'
import { ChevronDown, CircleHelp, Terminal } from 'lucide-react'
import { type ReactNode, useEffect, useId, useRef, useState } from 'react'

import { API_ROOT, type ApiCall, curlCommand } from '@/api/curl'

import { anchorOf } from './anchors'
import { Copyable } from './Copyable'
import classes from './Module.module.css'

interface Props {
  title: string
  description: ReactNode
  /** Sits beside the title: the module's switch or buttons. */
  control?: ReactNode
  help: ReactNode
  /** Empty for what only a signed-in browser may do. */
  api: ApiCall[]
  children?: ReactNode
}

const panels = [
  { name: 'Help', Icon: CircleHelp },
  { name: 'API', Icon: Terminal },
] as const

/** One setting or table, with its help and the API calls that do the same. Every app is a column of these. */
export function Module({ title, description, control, help, api, children }: Props) {
  const id = useId()
  const [open, setOpen] = useState<(typeof panels)[number]['name']>()
  const section = useRef<HTMLElement>(null)
  const isSought = useLocation({ select: ({ hash }) => hash !== '' && hash === anchorOf(title) })
  useEffect(() => {
    if (!isSought) return
    section.current?.focus({ preventScroll: true })
    section.current?.scrollIntoView({ block: 'center' })
  }, [isSought])
  return (
    <section
      ref={section}
      className={classes.module}
      tabIndex={isSought ? -1 : undefined}
      aria-labelledby={`${id}-title`}
    >
      <div className={classes.head}>
        <div className={classes.heading}>
          <Title order={2} id={`${id}-title`}>
            {title}
          </Title>
          <Text size="sm" c="dimmed" mt={4}>
            {description}
          </Text>
        </div>
        {control}
      </div>
      {children}
      <div className={classes.foot}>
        {panels.slice(0, api.length > 0 ? 2 : 1).map(({ name, Icon }) => (
          <button
            key={name}
            type="button"
            className={classes.toggle}
            aria-expanded={open === name}
            aria-controls={`${id}-panel`}
            onClick={() => setOpen(open === name ? undefined : name)}
          >
            <Icon size={14} /> {name} <ChevronDown size={13} />
          </button>
        ))}
      </div>
      <div id={`${id}-panel`} className={classes.panel} hidden={!open}>
        {open === 'Help' && <div className={classes.help}>{help}</div>}
        {open === 'API' && <ApiCalls calls={api} />}
      </div>
    </section>
  )
}

/** Padded content. Tables go straight into the module, edge to edge. */
export function ModuleBody(props: StackProps) {
  return <Stack className={classes.body} {...props} />
}

function ApiCalls({ calls }: { calls: ApiCall[] }) {
  return (
    <Stack gap="sm">
      {calls.map((call) => (
        <div key={call.title}>
          <Text size="sm" fw={600} mb={4}>
            {call.title}
          </Text>
          <Copyable label={`curl command: ${call.title}`} text={curlCommand(call, location.origin)} />
        </div>
      ))}
      <Text size="sm" c="dimmed">
        Set <code>SELVEDGE_TOKEN</code> to an{' '}
        <Anchor component={Link} to="/api-tokens" underline="always" inherit>
          API token
        </Anchor>{' '}
        first. Every route is in the{' '}
        <Anchor href={`${API_ROOT}/openapi.json`} target="_blank" underline="always" inherit>
          OpenAPI document
        </Anchor>
        .
      </Text>
    </Stack>
  )
}
