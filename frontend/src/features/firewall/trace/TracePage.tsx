import { Button, Checkbox, Group, NativeSelect, SimpleGrid, Stack, TextInput } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { getRouteApi } from '@tanstack/react-router'
import { type ChangeEvent, useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { may } from '@/api/permissions'
import { accountPath } from '@/features/organizations/queries'
import { useZone } from '@/features/zones/queries'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { LinesInput } from '../settings/LinesDialog'
import { type Draft, firstDraft, requestOf } from './draft'
import { Steps } from './Steps'

const route = getRouteApi('/signed-in/zones/$zoneId/firewall/trace')

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS']

const pointers = {
  method: '/method',
  url: '/url',
  headers: '/headers',
  body: '/body',
  ip: '/context/ip',
  country: '/context/geoloc',
  asn: '/context/asn',
  score: '/context/threat_score',
}

const help = (
  <>
    <p>
      The edge’s own code judges the request under the rules as they are saved now. It is not sent to your origin, and
      leaves no event.
    </p>
    <p>
      A rate limit counts this one request alone, so it can match but does not act. No country or AS number is looked up
      from the address.
    </p>
  </>
)

export function TracePage() {
  const zone = useZone()
  const search = route.useSearch()
  const [draft, setDraft] = useState(() => firstDraft(zone.ascii_name, search, navigator.userAgent))
  const params = accountPath(zone.account.id)
  const trace = useMutation({
    mutationFn: async (sent: Draft) => {
      const body = requestOf(sent)
      return { body, outcome: await result(api.POST('/accounts/{account_id}/request-tracer/trace', { params, body })) }
    },
  })
  const errors = formErrors(trace.error, Object.values(pointers))
  const bound = (name: keyof typeof pointers) => ({
    value: draft[name],
    error: errors.fields[pointers[name]],
    onChange: (event: ChangeEvent<{ value: string }>) => setDraft({ ...draft, [name]: event.currentTarget.value }),
  })
  const mayTrace = may(zone, 'waf:edit')
  const json = trace.data?.body ?? { method: 'GET', url: `https://${zone.ascii_name}/` }
  return (
    <Module
      title="Trace"
      description="Make up a request, and see which rules it would hit."
      control={!mayTrace && <Locked>Only those who may edit the firewall can trace.</Locked>}
      help={help}
      api={[
        { title: 'Trace a request', method: 'POST', path: `/accounts/${zone.account.id}/request-tracer/trace`, json },
      ]}
    >
      {mayTrace && (
        <ModuleBody>
          <Form aria-label="Request" onSubmit={() => trace.mutate(draft)} busy={trace.isPending} refusal={trace.error}>
            <Stack gap="sm">
              <Group gap="sm" align="flex-start">
                <NativeSelect {...bound('method')} label="Method" data={[...new Set([...METHODS, draft.method])]} />
                <TextInput {...verbatim} {...bound('url')} label="URL" flex="1 1 16rem" />
              </Group>
              <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
                <LinesInput {...bound('headers')} label="Headers" description="One a line, cookies too." />
                <LinesInput {...bound('body')} label="Body" description="Rules read it by the header Content-Type." />
              </SimpleGrid>
              <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="sm">
                <TextInput {...verbatim} {...bound('ip')} label="Visitor’s address" placeholder="192.0.2.1" />
                <TextInput {...verbatim} {...bound('country')} label="Country code" placeholder="Not known" />
                <TextInput {...verbatim} {...bound('asn')} label="AS number" placeholder="Not known" />
                <TextInput {...verbatim} {...bound('score')} label="Threat score" placeholder="0" inputMode="numeric" />
              </SimpleGrid>
              {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
              <Group gap="md" mt={4}>
                <Button type="submit" loading={trace.isPending}>
                  Trace
                </Button>
                <Checkbox
                  label="The visitor has passed a challenge"
                  checked={draft.hasClearance}
                  onChange={() => setDraft({ ...draft, hasClearance: !draft.hasClearance })}
                />
              </Group>
            </Stack>
          </Form>
        </ModuleBody>
      )}
      {trace.data && <Steps zoneId={zone.id} trace={trace.data.outcome} isStale={trace.variables !== draft} />}
    </Module>
  )
}
