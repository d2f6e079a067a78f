import { Anchor, Button, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { CircleAlert, CircleCheck, CircleHelp, TriangleAlert } from 'lucide-react'

import { api, result } from '@/api/client'
import { Copyable } from '@/ui/Copyable'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

const verdicts = {
  good: { tone: 'good', label: 'Right', Icon: CircleCheck },
  warning: { tone: 'warning', label: 'Incomplete', Icon: TriangleAlert },
  bad: { tone: 'bad', label: 'Wrong', Icon: CircleAlert },
  unknown: { tone: 'neutral', label: 'Not checked', Icon: CircleHelp },
} as const

const glueHelp = (
  <p>
    Every organization’s name servers lie in the platform zone, and so do the zone’s own. The zone above must therefore
    give their addresses along with their names. Registrars call that glue, host records or child name servers. If yours
    wants different addresses for each name server, share these out. Update the glue before you remove an edge that it
    names.
  </p>
)

const checkHelp = (
  <p>
    The control plane asks the name servers of the zone above, then each address, and then its own resolver. A registry
    may take some hours to publish a change.
  </p>
)

export function GluePage() {
  return (
    <>
      <GlueRecords />
      <GlueCheck />
    </>
  )
}

function GlueRecords() {
  const glue = useQuery({ queryKey: ['operator', 'glue'], queryFn: () => result(api.GET('/operator/glue')) })
  return (
    <Module
      title="Glue records"
      description="Register these once, so that the Internet can find the sites on this platform."
      help={glueHelp}
      api={[{ title: 'Get the glue records', path: '/operator/glue' }]}
    >
      <Loaded query={glue} what="the glue records">
        {({ zone, name_servers, addresses, records }) => (
          <ModuleBody gap="sm">
            {addresses.length === 0 ? (
              <Notice tone="warning" title="No edge has a public address yet">
                The glue is made of those addresses.{' '}
                <Anchor component={Link} to="/operator/edges" underline="always" inherit>
                  Add an edge
                </Anchor>{' '}
                first.
              </Notice>
            ) : (
              <>
                <Text size="sm">
                  At the registrar of <b>{zone}</b>, set these name servers:
                </Text>
                <Copyable label="name servers" text={name_servers.join('\n')} />
                <Text size="sm">Give each of them these addresses:</Text>
                <Copyable label="addresses" text={addresses.join('\n')} />
                <Text size="sm">Or, if you run the zone above it yourself, add these records there:</Text>
                <Copyable label="records" text={records} />
              </>
            )}
          </ModuleBody>
        )}
      </Loaded>
    </Module>
  )
}

function GlueCheck() {
  const check = useQuery({
    queryKey: ['operator', 'glue check'],
    queryFn: () => result(api.GET('/operator/glue/check')),
    refetchOnWindowFocus: false,
  })
  return (
    <Module
      title="Check"
      description="What the DNS says of the platform zone now."
      control={
        <Button variant="default" loading={check.isFetching} onClick={() => void check.refetch()}>
          Check again
        </Button>
      }
      help={checkHelp}
      api={[{ title: 'Check the glue', path: '/operator/glue/check' }]}
    >
      <Loaded query={check} what="the findings">
        {({ findings }) => (
          <Rows label="Findings">
            {findings.map(({ subject, verdict, detail }) => {
              const { Icon, ...look } = verdicts[verdict]
              return (
                <Row
                  key={subject}
                  icon={<Icon size={17} />}
                  title={subject}
                  detail={detail}
                  aside={<Status {...look} />}
                />
              )
            })}
          </Rows>
        )}
      </Loaded>
    </Module>
  )
}
