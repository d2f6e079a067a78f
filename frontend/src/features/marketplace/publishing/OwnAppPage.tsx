import { Button, Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useNavigate, useParams } from '@tanstack/react-router'
import { ArrowLeft } from 'lucide-react'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { ButtonLink } from '@/ui/ButtonLink'
import { Confirm } from '@/ui/Confirm'
import { count } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { pageOf, Pager } from '@/ui/Pager'
import { Rows } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { categories } from '../categories'
import { appPath, type OwnApp, ownAppQuery } from './queries'
import { onSites } from './statuses'
import { uploadCall, UploadButton } from './Upload'
import { VersionRow } from './VersionRow'

const help = (
  <>
    <p>
      A <b>draft</b> can only be previewed, and the next one replaces it. Publishing makes it a <b>private</b> version,
      which this organization’s sites can install and which never changes. Once you submit a version and the operator
      approves it, it is <b>public</b>: every organization finds it in the marketplace.
    </p>
    <p>
      Each site stays on the version that it installed until its owner upgrades, so only unused ones can be deleted.
    </p>
  </>
)

export function OwnAppPage() {
  const { accountId, appId } = useParams({ from: '/signed-in/organizations/$accountId/apps/$appId' })
  const app = useQuery(ownAppQuery(accountId, appId))
  return (
    <>
      <div>
        <ButtonLink
          variant="subtle"
          size="compact-sm"
          leftSection={<ArrowLeft size={15} />}
          to="/organizations/$accountId/apps"
          params={{ accountId }}
          activeOptions={{ exact: true }}
        >
          Your apps
        </ButtonLink>
      </div>
      <Loaded query={app} what="the app">
        {(loaded) => <Versions app={loaded} />}
      </Loaded>
    </>
  )
}

function Versions({ app }: { app: OwnApp }) {
  const organization = useOrganization()
  const accountId = organization.id
  const navigate = useNavigate()
  const leave = () => navigate({ to: '/organizations/$accountId/apps', params: { accountId } })
  const { page = 1, turnTo } = useListing()
  const { items, info } = pageOf(app.versions, page)
  const mayEdit = may(organization, 'organization_apps:edit')
  const path = `/accounts/${accountId}/apps/${app.id}`
  const versionPath = `${path}/versions/VERSION_ID`
  return (
    <Module
      title={app.name}
      description={
        <>
          {app.summary && (
            <>
              <bdi>{app.summary}</bdi>
              <br />
            </>
          )}
          {categories[app.category].name} · {onSites(app.installs)}
        </>
      }
      control={
        <Group gap="xs">
          {mayEdit && app.installs === 0 && <DeleteApp accountId={accountId} app={app} onDeleted={leave} />}
          <UploadButton appName={app.name} />
        </Group>
      }
      help={help}
      api={[
        { title: 'Read the app and its versions', path },
        uploadCall(accountId),
        { title: 'Publish the draft', method: 'POST', path: `${versionPath}/publish` },
        { title: 'Submit a version for review', method: 'POST', path: `${versionPath}/submission` },
      ]}
    >
      <Rows label="Versions">
        {items.map((version) => (
          <VersionRow key={version.id} {...{ accountId, app, version, mayEdit }} onAppDeleted={leave} />
        ))}
      </Rows>
      <Pager info={info} noun="version" onChange={turnTo} />
    </Module>
  )
}

function DeleteApp({ accountId, app, onDeleted }: { accountId: string; app: OwnApp; onDeleted: () => unknown }) {
  const [isConfirming, confirmation] = useDisclosure()
  const save = useWrite({
    send: () => result(api.DELETE('/accounts/{account_id}/apps/{app_id}', { params: appPath(accountId, app.id) })),
    summary: () => `Deleted ${app.name}`,
    onSaved: onDeleted,
  })
  const ask = () => {
    save.reset()
    confirmation.open()
  }
  return (
    <>
      <Button variant="default" c="var(--bad)" aria-label="Delete the app" onClick={ask}>
        Delete
      </Button>
      {isConfirming && (
        <Confirm
          title={`Delete ${app.name}?`}
          action="Delete"
          phrase={app.name}
          save={save}
          onClose={confirmation.close}
        >
          This deletes its {count(app.versions.length, 'version')}
          {app.public && ', and takes it off the marketplace'}. It cannot be undone.
        </Confirm>
      )}
    </>
  )
}
