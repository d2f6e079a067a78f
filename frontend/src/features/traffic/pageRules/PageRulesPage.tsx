import { Button, Group, Switch } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Plus, Signpost } from 'lucide-react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useSave } from '@/features/changes/useSave'
import { useZone } from '@/features/zones/queries'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { NoRows, Row, Rows } from '@/ui/Rows'
import { showFailure } from '@/ui/toasts'

import { PageRuleDialog } from './PageRuleDialog'
import { blank, bodyOf, forwardingOf, PAGE_RULE, type PageRule, pageRulePath, pageRulesQuery } from './queries'

const help = (
  <>
    <p>
      A page rule forwards the addresses that fit its pattern, on proxied names. The pattern must fit the whole address,
      its query included, so end it with a star if more may follow. Without a scheme it fits both.
    </p>
    <p>The highest priority wins, and among equals the longer pattern. octoDNS keeps its URLFWD records here.</p>
  </>
)

export function PageRulesPage() {
  const zone = useZone()
  const rules = useQuery(pageRulesQuery(zone.id))
  const [isAdding, adding] = useDisclosure()
  const path = `/zones/${zone.id}/pagerules`
  const example = bodyOf({ ...blank, pattern: `${zone.ascii_name}/old/*`, url: 'https://example.com/$1' })
  return (
    <Module
      title="Page rules"
      description="Forwarding by a pattern with stars. They are tried from the top, after the redirects."
      control={
        may(zone, 'page_rules:edit') ? (
          <Button leftSection={<Plus size={16} />} onClick={adding.open}>
            Add page rule
          </Button>
        ) : (
          <Locked>Read-only</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List them', path },
        { title: 'Add one', method: 'POST', path, json: { ...example, status: 'active' } },
      ]}
    >
      <Loaded query={rules} what="the page rules">
        {(all) =>
          all.length === 0 ? (
            <NoRows>There are none yet.</NoRows>
          ) : (
            <Rows label="Page rules">
              {all.map((rule) => (
                <PageRuleRow key={rule.id} zone={zone} rule={rule} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {isAdding && <PageRuleDialog zone={zone} onClose={adding.close} />}
    </Module>
  )
}

function PageRuleRow({ zone, rule }: { zone: Zone; rule: PageRule }) {
  const { pattern, url, status_code: status, priority } = forwardingOf(rule)
  const [isEditing, editing] = useDisclosure()
  const params = pageRulePath(zone.id, rule)
  const mayEdit = may(zone, 'page_rules:edit')
  const switching = useSave({
    zone,
    send: (isOn: boolean) => answer(api.PATCH(PAGE_RULE, { params, body: { status: isOn ? 'active' : 'disabled' } })),
    summary: (_, isOn) => `Switched ${pattern} ${isOn ? 'on' : 'off'}`,
    onError: showFailure(`Could not switch ${pattern}`),
  })
  return (
    <Row
      icon={<Signpost size={17} />}
      title={pattern}
      detail={`${status} to ${url} · Priority ${priority}`}
      aside={
        <Group gap="xs">
          <Switch
            aria-label={`Enable ${pattern}`}
            disabled={!mayEdit}
            checked={switching.isPending ? switching.variables : rule.status === 'active'}
            onChange={(event) => switching.mutate(event.currentTarget.checked)}
          />
          {mayEdit && (
            <>
              <RowButton verb="Edit" subject={pattern} onClick={editing.open} />
              <ConfirmedButton
                zone={zone}
                verb="Delete"
                subject={pattern}
                send={() => answer(api.DELETE(PAGE_RULE, { params }))}
              >
                Browsers that have followed a permanent redirect may remember it.
              </ConfirmedButton>
            </>
          )}
          {isEditing && <PageRuleDialog zone={zone} rule={rule} onClose={editing.close} />}
        </Group>
      }
    />
  )
}
