import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { KeyRound, Plus } from 'lucide-react'
import { type ReactNode } from 'react'

import { Empty } from '@/ui/Empty'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { useListing } from '@/ui/useListing'

import { type Owner, tokensQuery } from './queries'
import { TokenDialog } from './TokenDialog'
import { TokenRow } from './TokenRow'

interface Props {
  owner: Owner
  title: string
  description: string
  help: ReactNode
  mayEdit: boolean
}

export function Tokens({ owner, mayEdit, help, ...texts }: Props) {
  const { page = 1, turnTo } = useListing()
  const tokens = useQuery(tokensQuery(owner, page))
  const [isCreating, creating] = useDisclosure()
  return (
    <Module
      {...texts}
      control={
        mayEdit ? (
          <Button leftSection={<Plus size={16} />} onClick={creating.open}>
            Create a token
          </Button>
        ) : (
          <Locked>Your roles do not let you change tokens.</Locked>
        )
      }
      help={
        <>
          {help}
          <p>
            Give each script its own token, with the fewest permissions that work. For certbot, “ACME challenges” is
            enough. Where policies disagree, a denial wins. Rolling a token replaces its secret and keeps the rest.
          </p>
        </>
      }
      api={[
        { title: 'List tokens', path: owner.path },
        { title: 'Check a token', path: `${owner.path}/verify` },
      ]}
    >
      {isCreating && <TokenDialog owner={owner} onClose={creating.close} />}
      <PagedRows
        query={tokens}
        noun="token"
        onPage={turnTo}
        row={(token) => <TokenRow owner={owner} token={token} mayEdit={mayEdit} />}
        empty={
          <Empty icon={KeyRound} title="No tokens yet">
            A token runs the curl commands that each module shows under API, and tools such as certbot.
          </Empty>
        }
      />
    </Module>
  )
}
