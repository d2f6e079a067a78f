import { Button, NativeSelect, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Zone } from '@/api/types'
import { transfersQuery, useUser } from '@/features/organizations/queries'
import { Offer } from '@/features/organizations/settings/Transfers'
import { withName } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { useHoldsEverything } from '@/features/roles/queries'
import { zonePath } from '@/features/zones/queries'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { Rows } from '@/ui/Rows'

const help = (
  <p>
    The other organization has seven days to accept, under its Settings. Until then nothing changes, and you can
    withdraw the offer. The site keeps its records and is served throughout; this organization’s members lose it.
  </p>
)

export function MoveZone({ zone }: { zone: Zone }) {
  const accountId = zone.account.id
  const owner = useUser().organizations.find(({ id }) => id === accountId)
  const mayMove = useHoldsEverything(owner ?? { permissions: [] })
  const transfers = useQuery({ ...transfersQuery(accountId), enabled: mayMove === true })
  const offer = transfers.data?.find((one) => one.zone.id === zone.id)
  const [isOffering, offering] = useDisclosure()
  const json = { account: { id: 'ACCOUNT_ID' } }
  return (
    <Module
      title="Move to another organization"
      description="Offer the site, with all its records. It moves when they accept."
      control={
        mayMove === false ? (
          <Locked>Only a Super Administrator can move a site.</Locked>
        ) : (
          !offer && (
            <Button variant="default" onClick={offering.open}>
              Move
            </Button>
          )
        )
      }
      help={help}
      api={[{ title: 'Offer the site', method: 'POST', path: `/zones/${zone.id}/transfer`, json }]}
    >
      {isOffering && <OfferDialog zone={zone} onClose={offering.close} />}
      {offer && (
        <Rows label="Offers">
          <Offer offer={offer} accountId={accountId} />
        </Rows>
      )}
    </Module>
  )
}

function OfferDialog({ zone, onClose }: { zone: Zone; onClose: () => void }) {
  const others = withName(useUser().organizations).filter(({ id }) => id !== zone.account.id)
  const [chosen, choose] = useState('')
  const [typed, setTyped] = useState('')
  const body = { account: { id: chosen || typed.trim() } }
  const save = useWrite({
    send: () => result(api.POST('/zones/{zone_id}/transfer', { params: zonePath(zone.id), body })),
    summary: () => `Offered ${zone.ascii_name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, chosen ? [] : ['/account'])
  return (
    <FormDialog
      title={`Move ${zone.ascii_name}`}
      action="Offer site"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      Once the offer is accepted, only that organization can give the site back.
      {others.length > 0 && (
        <NativeSelect
          label="To"
          data={[
            { value: '', label: 'An organization that I am not in' },
            ...others.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          value={chosen}
          onChange={(event) => choose(event.currentTarget.value)}
        />
      )}
      {!chosen && (
        <TextInput
          {...verbatim}
          label="Their account ID"
          description="They find it under Organization, Settings. Check it well: Selvedge does not say whose it is."
          data-autofocus
          required
          withAsterisk={false}
          value={typed}
          error={errors.fields['/account']}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
      )}
    </FormDialog>
  )
}
