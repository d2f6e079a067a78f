import { may } from '@/api/permissions'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Page } from '@/ui/Page'

import { OwnKey } from './OwnKey'
import { ownerOf } from './queries'
import { Tokens } from './Tokens'

export function TokensPage() {
  return (
    <Page title="API tokens" description="Let scripts and tools made for Cloudflare’s API act for you.">
      <Tokens
        owner={ownerOf()}
        title="Your tokens"
        description="Treat each like a password."
        help={<p>A token never allows more than you may do yourself, and loses whatever you lose.</p>}
        mayEdit
      />
      <OwnKey />
    </Page>
  )
}

export function OrganizationTokensPage() {
  const organization = useOrganization()
  return (
    <Tokens
      owner={ownerOf(organization.id)}
      title="The organization’s tokens"
      description="For services that must go on working when people leave."
      help={
        <p>
          You can give a token only what you hold yourself. It then belongs to the organization, so roll it when someone
          who has seen its secret leaves.
        </p>
      }
      mayEdit={may(organization, 'organization_tokens:edit')}
    />
  )
}
