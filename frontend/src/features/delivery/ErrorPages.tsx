import { Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { File, FileCode } from 'lucide-react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

import { PageDialog } from './PageDialog'
import { type CustomPage, PAGE_ROUTE, pagePath, pagesQuery, subjectOf } from './queries'

const occasions: Partial<Record<string, string>> = {
  '500_errors': 'Your server is down, too slow or cannot be trusted.',
  '1000_errors': 'The edge cannot accept or pass on a request.',
  waf_block: 'A rule that has no response of its own blocks a request.',
  ratelimit_block: 'A visitor is over a rate limit.',
  maintenance: 'You have closed the site.',
}

const help = (
  <p>
    A page takes the place of the edge’s own, with the same status. Errors that your server sends are never replaced.
    Keep styles and images inside the page or on another site, since yours may be down when it is shown.
  </p>
)

export function ErrorPages({ zone }: { zone: Zone }) {
  const pages = useQuery(pagesQuery(zone.id))
  const path = `/zones/${zone.id}/custom_pages`
  const example = { state: 'customized', content: '<h1>Back soon</h1><p>::RAY_ID::' }
  return (
    <Module
      title="Error pages"
      description="Show pages of your own when the edge has to answer in your server’s place."
      help={help}
      api={[
        { title: 'List the pages', path },
        { title: 'Change one', method: 'PUT', path: `${path}/500_errors`, json: example },
      ]}
    >
      <Loaded query={pages} what="the error pages" rows={5}>
        {(listed) => (
          <Rows label="Error pages">
            {listed.map((page) => (
              <PageRow key={page.id} zone={zone} page={page} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Module>
  )
}

function PageRow({ zone, page }: { zone: Zone; page: CustomPage }) {
  const [isEditing, editor] = useDisclosure()
  const isCustom = page.state === 'customized'
  const mayEdit = may(zone, 'custom_pages:edit')
  const subject = subjectOf(page)
  const reset = () => answer(api.PUT(PAGE_ROUTE, { params: pagePath(zone.id, page.id), body: { state: 'default' } }))
  return (
    <Row
      icon={isCustom ? <FileCode size={17} /> : <File size={17} />}
      title={page.description}
      detail={occasions[page.id]}
      aside={
        <Group gap="xs">
          <Status tone={isCustom ? 'info' : 'neutral'} label={isCustom ? 'Custom' : 'Default'} />
          {mayEdit && <RowButton verb={isCustom ? 'Edit' : 'Customize'} subject={subject} onClick={editor.open} />}
          {mayEdit && isCustom && (
            <ConfirmedButton zone={zone} verb="Remove" subject={subject} send={reset}>
              Visitors get the edge’s own page again.
            </ConfirmedButton>
          )}
          {isEditing && <PageDialog zone={zone} page={page} onClose={editor.close} />}
        </Group>
      }
    />
  )
}
