import { Button, Group, Input, NativeSelect, PasswordInput, SimpleGrid, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { type ChangeEvent, useState } from 'react'

import { api, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { formErrors } from '@/api/errors'
import { accountPath } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { useHoldsEverything } from '@/features/roles/queries'
import { useGuestRoles } from '@/features/roles/useGuestRoles'
import { Confirm } from '@/ui/Confirm'
import { Copyable } from '@/ui/Copyable'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Status } from '@/ui/Status'

import { ssoQuery, type SsoSettings } from './queries'

const PATH = '/accounts/{account_id}/sso'
const blank = { name: '', issuer: '', client_id: '', client_secret: '', default_role: '' }

const newcomers = {
  open: 'For anyone whom the provider signs in, and who has no account or invitation.',
  invitation: 'Has no effect for now: on this platform, newcomers need an invitation.',
  closed: 'Has no effect for now: the operator has closed sign-up.',
}

const help = (
  <>
    <p>
      At your provider, add a web application with a client secret, the authorization code flow, the scopes{' '}
      <code>openid</code> and <code>email</code>, and the redirect URI above.
    </p>
    <p>
      Members who have an account link it once, under Security. An address alone never opens an existing account.
      Passwords keep working, so to shut someone out, remove the member here as well as at the provider.
    </p>
  </>
)

export function SsoSettingsPage() {
  const { id } = useOrganization()
  const settings = useQuery(ssoQuery(id))
  const path = `/accounts/${id}/sso`
  const example = { name: 'example', issuer: 'https://id.example.com', client_id: 'ID', client_secret: 'SECRET' }
  const calls: ApiCall[] = [
    { title: 'Read the settings', path },
    { title: 'Set the provider', method: 'PUT', path, json: example },
  ]
  const isOn = settings.data?.connection
  return (
    <Module
      title="OpenID Connect"
      description="Let members sign in through your identity provider."
      control={settings.data && <Status tone={isOn ? 'good' : 'neutral'} label={isOn ? 'On' : 'Not set up'} />}
      help={help}
      api={calls}
    >
      <Loaded query={settings} what="single sign-on" rows={5}>
        {(loaded) => <Provider settings={loaded} />}
      </Loaded>
    </Module>
  )
}

function Provider({ settings: { connection, redirect_uri, sign_up } }: { settings: SsoSettings }) {
  const organization = useOrganization()
  const mayEdit = useHoldsEverything(organization)
  const roles = useGuestRoles(organization).options
  const [edits, setEdits] = useState<Partial<typeof blank>>({})
  const values = { ...blank, ...connection, default_role: connection?.default_role ?? '', ...edits }
  const body = {
    ...values,
    client_secret: values.client_secret || undefined,
    default_role: values.default_role || null,
  }
  const save = useWrite({
    send: () => result(api.PUT(PATH, { params: accountPath(organization.id), body })),
    summary: () => 'Saved single sign-on',
  })
  const errors = formErrors(
    save.error,
    Object.keys(blank).map((name) => `/${name}`),
  )
  const bind = (name: keyof typeof blank, required = true) => ({
    ...verbatim,
    required,
    withAsterisk: false,
    disabled: !mayEdit,
    value: values[name],
    error: errors.fields[`/${name}`],
    onChange: (event: ChangeEvent<{ value: string }>) => setEdits({ ...edits, [name]: event.currentTarget.value }),
  })
  const keepsSecret = values.issuer === connection?.issuer
  const isUnlisted = values.default_role && !roles.some(({ value }) => value === values.default_role)
  const unlisted = isUnlisted ? [{ value: values.default_role, label: 'The saved role' }] : []
  return (
    <ModuleBody>
      <SimpleGrid cols={{ base: 1, md: connection ? 2 : 1 }}>
        <Address label="Redirect URI" description="Register this with your provider." url={redirect_uri} />
        {connection && (
          <Address
            label="Sign-in link"
            description="Give this to your members."
            url={new URL(`/sso?name=${connection.name}`, redirect_uri).href}
          />
        )}
      </SimpleGrid>
      <Form
        id="provider"
        onSubmit={() => save.mutate(undefined, { onSuccess: () => setEdits({}) })}
        busy={save.isPending}
        refusal={save.error}
      >
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput
            {...bind('issuer')}
            type="url"
            label="Issuer"
            description="Exactly as the provider states it."
            placeholder="https://id.example.com"
          />
          <TextInput
            {...bind('name')}
            label="Sign-in name"
            description="What members type on the sign-in page."
            placeholder="example"
          />
          <TextInput {...bind('client_id')} label="Client ID" />
          <PasswordInput
            {...bind('client_secret', !keepsSecret)}
            autoComplete="new-password"
            label="Client secret"
            placeholder={keepsSecret ? 'Unchanged' : undefined}
          />
          <NativeSelect
            {...bind('default_role', false)}
            label="Role for newcomers"
            description={newcomers[sign_up]}
            data={[{ value: '', label: 'None: they need an invitation' }, ...roles, ...unlisted]}
          />
        </SimpleGrid>
      </Form>
      {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
      {mayEdit === false && <Locked>Only a Super Administrator can change the provider.</Locked>}
      {mayEdit && (
        <Group gap="xs">
          <Button type="submit" form="provider" loading={save.isPending}>
            Check and save
          </Button>
          {connection && <TurnOff />}
        </Group>
      )}
    </ModuleBody>
  )
}

function Address({ label, description, url }: { label: string; description: string; url: string }) {
  return (
    <Input.Wrapper labelElement="div" label={label} description={description} miw={0}>
      <div style={{ marginBlock: 4 }}>
        <Copyable label={label} text={url} />
      </div>
    </Input.Wrapper>
  )
}

function TurnOff() {
  const { id } = useOrganization()
  const [isAsking, dialog] = useDisclosure()
  const remove = useWrite({
    send: () => result(api.DELETE(PATH, { params: accountPath(id) })),
    summary: () => 'Turned single sign-on off',
  })
  return (
    <>
      <Button variant="default" onClick={dialog.open}>
        Turn off
      </Button>
      {isAsking && (
        <Confirm title="Turn single sign-on off?" action="Turn off" save={remove} onClose={dialog.close}>
          Everyone who came through the provider is signed out, and stays a member. Those who have no password can set
          one by mail.
        </Confirm>
      )}
    </>
  )
}
