import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { KeyRound, Plus } from 'lucide-react'
import { useState } from 'react'

import { organizationsQuery } from '@/features/organizations/queries'
import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { Page } from '@/ui/Page'
import { PagedRows } from '@/ui/PagedRows'

import { CreateToken } from './CreateToken'
import { tokensQuery } from './queries'
import { TokenRow } from './TokenRow'

const help = (
  <p>
    A token never allows more than you may do yourself. Give each script its own, with the fewest permissions that work:
    DNS Write is enough for certbot. Through the API, a token can also be limited to one site or to some addresses.
  </p>
)

export function TokensPage() {
  const [page, setPage] = useState(1)
  const tokens = useQuery(tokensQuery(page))
  const [organization] = useSuspenseQuery(organizationsQuery()).data
  const [isCreating, creating] = useDisclosure()
  return (
    <Page title="API tokens" description="Let scripts and tools made for Cloudflare’s API act for you.">
      <Module
        title="Your tokens"
        description="Treat each like a password."
        control={
          <Button leftSection={<Plus size={16} />} disabled={!organization} onClick={creating.open}>
            Create a token
          </Button>
        }
        help={help}
        api={[{ title: 'Check a token', path: '/user/tokens/verify' }]}
      >
        {isCreating && organization && <CreateToken firstOrganization={organization} onClose={creating.close} />}
        <PagedRows
          query={tokens}
          noun="token"
          onPage={setPage}
          row={(token) => <TokenRow token={token} />}
          empty={
            <Empty icon={KeyRound} title="No tokens yet">
              Create one to use the curl commands that each module shows under API.
            </Empty>
          }
        />
      </Module>
    </Page>
  )
}
