import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ArrowDownToLine, ArrowLeftRight, ArrowUpFromLine } from 'lucide-react'

import { api, result } from '@/api/client'
import type { Organization, Transfer } from '@/api/types'
import { DomainName } from '@/ui/DomainName'
import { Empty } from '@/ui/Empty'
import { day } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'

import { transfersQuery, useUser } from '../queries'
import { useWrite } from '../useWrite'

const help = (
  <p>
    A site moves when one organization offers it, from the site’s overview, and the other accepts. It keeps its records
    and settings, and is served throughout. Afterwards, give its registrar the new organization’s name servers.
  </p>
)

export function Transfers({ organization: { id } }: { organization: Organization }) {
  const transfers = useQuery(transfersQuery(id))
  return (
    <Module
      title="Sites on the move"
      description="Offered to this organization, or by it."
      help={help}
      api={[{ title: 'List offers', path: `/accounts/${id}/zone_transfers` }]}
    >
      <Loaded query={transfers} what="offers" rows={1}>
        {(offers) =>
          offers.length === 0 ? (
            <Empty icon={ArrowLeftRight} title="No offers">
              To receive a site, give the account ID above to the organization that has it.
            </Empty>
          ) : (
            <Rows label="Offers">
              {offers.map((offer) => (
                <Offer key={offer.id} offer={offer} accountId={id} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Module>
  )
}

/** As the organization `accountId` sees it, which is either side. */
export function Offer({ offer, accountId }: { offer: Transfer; accountId: string }) {
  const { zone, from_account, to_account_id, expires_on } = offer
  const isIncoming = to_account_id === accountId
  const recipient = useUser().organizations.find(({ id }) => id === to_account_id)?.name ?? `account ${to_account_id}`
  const request = { params: { path: { account_id: accountId, transfer_id: offer.id } } }
  const accept = useWrite({
    send: () => result(api.PUT('/accounts/{account_id}/zone_transfers/{transfer_id}', request)),
    summary: () => `Moved ${zone.name} to ${recipient}`,
    failure: `Could not accept ${zone.name}`,
  })
  const drop = useWrite({
    send: () => result(api.DELETE('/accounts/{account_id}/zone_transfers/{transfer_id}', request)),
    summary: () => `${isIncoming ? 'Declined' : 'Withdrew'} the offer of ${zone.name}`,
    failure: `Could not drop the offer of ${zone.name}`,
  })
  const actions = [
    { name: isIncoming ? 'Decline' : 'Withdraw', write: drop, variant: 'default' },
    ...(isIncoming ? [{ name: 'Accept', write: accept, variant: 'filled' }] : []),
  ]
  return (
    <Row
      icon={isIncoming ? <ArrowDownToLine size={17} /> : <ArrowUpFromLine size={17} />}
      title={<DomainName name={zone.name} />}
      detail={`Offered ${isIncoming ? `by ${from_account.name}` : `to ${recipient}`} until ${day(new Date(expires_on))}`}
      aside={
        <Group gap="xs">
          {actions.map(({ name, write, variant }) => (
            <Button
              key={name}
              size="xs"
              variant={variant}
              aria-label={`${name} ${zone.name}`}
              loading={write.isPending}
              onClick={() => write.mutate()}
            >
              {name}
            </Button>
          ))}
        </Group>
      }
    />
  )
}
