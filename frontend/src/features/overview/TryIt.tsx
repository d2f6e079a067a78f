import { Button, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ExternalLink } from 'lucide-react'
import type { ReactNode } from 'react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { proxiedRecordsQuery } from '@/features/dns/queries'
import { platformQuery } from '@/features/fleet/queries'
import { Copyable } from '@/ui/Copyable'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import { digCommand, secureVisitCommand, siteUrl, visitCommand } from './commands'

const help = (
  <p>
    These commands go straight to an edge, past every resolver and its cache. They show what the edge serves at this
    moment, even before the domain’s name servers point here.
  </p>
)

export function TryIt({ zone }: { zone: Zone }) {
  const platform = useQuery(platformQuery)
  const proxied = useQuery({ ...proxiedRecordsQuery(zone), enabled: may(zone, 'dns_records:read') })
  const name = zone.paused ? undefined : proxied.data?.example
  // Browsers find names under .localhost by themselves.
  const opensInBrowser = name?.endsWith('.localhost')
  return (
    <Module
      title="Try it"
      description="Ask an edge yourself, from a terminal."
      control={
        name &&
        opensInBrowser &&
        platform.data && (
          <Button
            component="a"
            href={siteUrl(name, platform.data)}
            target="_blank"
            rel="noreferrer"
            variant="default"
            rightSection={<ExternalLink size={15} />}
          >
            Open the site
          </Button>
        )
      }
      help={help}
      api={[{ title: 'Get the edges’ addresses', path: '/platform' }]}
    >
      <Loaded query={platform} what="the edges’ addresses" rows={2}>
        {({ addresses: [address], ...reach }) => (
          <ModuleBody gap="xs">
            {!address && <Hint>No edge has a public address yet.</Hint>}
            {address && (
              <Copyable
                label="dig command"
                text={digCommand(name ?? zone.ascii_name, name ? 'A' : 'SOA', address, reach)}
              />
            )}
            {address && name && <Copyable label="curl command" text={visitCommand(name, address, reach)} />}
            {address && name && (
              <Copyable label="curl command for HTTPS" text={secureVisitCommand(name, address, reach)} />
            )}
            {address && name && reach.local && (
              <Hint>
                For HTTPS, set <code>SELVEDGE_CA</code> to the local CA’s file, which <code>selvedge up</code> printed.
              </Hint>
            )}
            {proxied.data?.total === 0 && <Hint>Proxy a DNS record to get a curl command too.</Hint>}
          </ModuleBody>
        )}
      </Loaded>
    </Module>
  )
}

function Hint({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  )
}
