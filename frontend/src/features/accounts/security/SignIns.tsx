import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Monitor, Smartphone } from 'lucide-react'

import { api, result } from '@/api/client'
import { useWrite } from '@/features/organizations/useWrite'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import { describeBrowser } from './browsers'
import { signInsQuery } from './queries'

const help = (
  <p>
    A sign-in lasts 14 days, or less if one of your organizations has set a timeout. If you do not recognize one, end it
    and change your password.
  </p>
)

export function SignIns() {
  const signIns = useQuery(signInsQuery)
  const end = useWrite({
    send: (id: string) => result(api.DELETE('/user/sign_ins/{sign_in_id}', { params: { path: { sign_in_id: id } } })),
    summary: () => 'Ended the sign-in',
    failure: 'Could not end the sign-in',
  })
  const endOthers = useWrite({
    send: () => result(api.DELETE('/user/sign_ins')),
    summary: () => 'Ended your other sign-ins',
    failure: 'Could not end the sign-ins',
  })
  const control = signIns.data?.some(({ is_current }) => !is_current) && (
    <Button variant="default" loading={endOthers.isPending} onClick={() => endOthers.mutate()}>
      End all others
    </Button>
  )
  return (
    <Module
      title="Sign-ins"
      description="The browsers in which you are signed in."
      control={control}
      help={help}
      api={[]}
    >
      <Loaded query={signIns} what="your sign-ins" rows={1}>
        {(rows) => (
          <Rows label="Sign-ins">
            {rows.map(({ id, is_current, ip, user_agent, created_on, last_seen_on }) => (
              <Row
                key={id}
                icon={user_agent.includes('Mobile') ? <Smartphone size={17} /> : <Monitor size={17} />}
                title={describeBrowser(user_agent)}
                detail={
                  <>
                    {ip ?? 'Unknown address'} · signed in <TimeAgo time={created_on} /> · last seen{' '}
                    <TimeAgo time={last_seen_on} />
                  </>
                }
                aside={
                  is_current ? (
                    <Status tone="good" label="This browser" />
                  ) : (
                    <Button
                      size="xs"
                      variant="default"
                      aria-label={`End the sign-in of ${describeBrowser(user_agent)}`}
                      loading={end.isPending && end.variables === id}
                      onClick={() => end.mutate(id)}
                    >
                      End
                    </Button>
                  )
                }
              />
            ))}
          </Rows>
        )}
      </Loaded>
    </Module>
  )
}
