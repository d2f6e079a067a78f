import { Button, Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Building2 } from 'lucide-react'

import { api, result } from '@/api/client'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { offersQuery, type SsoOffer, thisPage, useDeparture } from './queries'

const help = (
  <>
    <p>
      An organization runs its own provider, so signing in through it opens that organization and nothing else: not your
      other organizations, your tokens or this page. Your second factor is still asked for.
    </p>
    <p>
      An account that a provider made cannot join other organizations. To make it your own, remove any second factor and
      reset the password by mail. That also deletes its tokens and this link.
    </p>
  </>
)

/** For the profile. It shows only if one of the user's organizations has a provider. */
export function LinkedIdentities() {
  const offers = useQuery(offersQuery)
  if (offers.isPending || offers.data?.length === 0) return null
  return (
    <Module title="Single sign-on" description="Sign in through your organization’s provider." help={help} api={[]}>
      <Loaded query={offers} what="providers">
        {(all) => (
          <Rows label="providers">
            {all.map((offer) => (
              <Offer key={offer.account.id} offer={offer} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Module>
  )
}

function Offer({ offer: { account, issuer, identity, manages_user } }: { offer: SsoOffer }) {
  const [isAsking, dialog] = useDisclosure()
  const link = useDeparture(
    () => result(api.POST('/user/sso', { body: { account_id: account.id, next: thisPage() } })),
    showFailure('Could not link it'),
  )
  const unlink = useWrite({
    send: () =>
      result(api.DELETE('/user/sso/{identity_id}', { params: { path: { identity_id: identity?.id ?? '' } } })),
    summary: () => `Unlinked from ${account.name}`,
    onSaved: dialog.close,
  })
  const step = identity ? 'Unlink' : 'Link'
  return (
    <Row
      icon={<Building2 size={17} />}
      title={account.name}
      detail={[issuer, identity?.email].filter(Boolean).join(' · ')}
      aside={
        <Group gap="xs">
          {identity && <Status tone="good" label={manages_user ? 'Made this account' : 'Linked'} />}
          {!(identity && manages_user) && (
            <Button
              variant="default"
              size="xs"
              aria-label={`${step} ${account.name}`}
              loading={link.isPending}
              onClick={identity ? dialog.open : () => link.mutate()}
            >
              {step}
            </Button>
          )}
          {isAsking && (
            <Confirm title="Unlink single sign-on?" action="Unlink" save={unlink} onClose={dialog.close}>
              You stay a member of {account.name}. Sign-ins that came through its provider end now.
            </Confirm>
          )}
        </Group>
      }
    />
  )
}
