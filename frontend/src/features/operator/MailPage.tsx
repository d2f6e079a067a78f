import { Button, Checkbox, Group, Text, TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { Mail as MailIcon, MailCheck } from 'lucide-react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useUser } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { Empty } from '@/ui/Empty'
import { Form } from '@/ui/Form'
import { count } from '@/ui/format'
import { verbatim } from '@/ui/inputs'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { choiceParam } from '@/ui/search'
import { SearchBox } from '@/ui/SearchBox'
import { Status, type StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { type Mail, mailQuery, settingsQuery } from './queries'

const statuses: Record<Mail['status'], StatusLook> = {
  queued: { tone: 'neutral', label: 'Queued' },
  retrying: { tone: 'warning', label: 'Will be tried again' },
  sent: { tone: 'good', label: 'Sent' },
  failed: { tone: 'bad', label: 'Failed' },
}

const serverHelp = (
  <p>
    <code>SELVEDGE_SMTP_URL</code> names the server, and <code>SELVEDGE_MAIL_FROM</code> the sender. A test mail takes
    the same way as any other, so its outcome shows among the deliveries.
  </p>
)

const deliveriesHelp = (
  <p>
    <b>Sent</b> means that the mail server took it. If the server is down or puts a mail off, it is tried ten times over
    about 16 hours. A mail’s text is never shown, and is erased once it is sent or given up.
  </p>
)

export function MailPage() {
  return (
    <>
      <TestMail />
      <Deliveries />
    </>
  )
}

function TestMail() {
  const { mail_server, mail_from } = useSuspenseQuery(settingsQuery).data
  const [recipient, setRecipient] = useInputState(useUser().email)
  const send = useWrite({
    send: () => result(api.POST('/operator/mail', { body: { recipient } })),
    summary: (mail) => `Queued a test mail to ${mail.recipient}`,
  })
  const errors = formErrors(send.error, [])
  return (
    <Module
      title="Mail server"
      description={mail_server ? `Mail goes through ${mail_server}, from ${mail_from}.` : 'None is set up.'}
      help={serverHelp}
      api={[{ title: 'Send a test mail', method: 'POST', path: '/operator/mail', json: { recipient } }]}
    >
      <Form onSubmit={() => send.mutate()} busy={send.isPending}>
        <ModuleBody>
          {!mail_server && (
            <Notice tone="warning">
              Until SELVEDGE_SMTP_URL is set, every mail fails. Invitations and password resets then need links.
            </Notice>
          )}
          <Group align="flex-end" gap="xs">
            <TextInput
              {...verbatim}
              required
              withAsterisk={false}
              type="email"
              flex="1 1 14rem"
              label="Recipient"
              value={recipient}
              onChange={setRecipient}
            />
            <Button type="submit" loading={send.isPending}>
              Send a test mail
            </Button>
          </Group>
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
        </ModuleBody>
      </Form>
    </Module>
  )
}

function Deliveries() {
  const { search, page, params, narrow, turnTo } = useListing()
  const show = choiceParam(params.show, ['problems'])
  const mail = useQuery({
    ...mailQuery({ search, page, show }),
    refetchInterval: ({ state }) => (state.data?.result.some(({ status }) => status === 'queued') ? 1000 : 15_000),
  })
  const calls = [{ title: 'List failed mail', path: '/operator/mail', query: { status: 'failed' } }]
  return (
    <Module title="Deliveries" description="The last 30 days." help={deliveriesHelp} api={calls}>
      <ModuleBody>
        <Group>
          <SearchBox label="Search recipients" value={search} onChange={(text) => narrow({ search: text })} />
          <Checkbox
            label="Only failures"
            checked={!!show}
            onChange={() => narrow({ show: show ? undefined : 'problems' })}
          />
        </Group>
      </ModuleBody>
      <PagedRows
        query={mail}
        noun="mail"
        row={(one) => <MailRow mail={one} />}
        empty={
          <Empty icon={MailCheck} title={show ? 'No failures' : 'No mail'}>
            Nothing {search && `to “${search}” `}has {show ? 'failed' : 'been sent'} in the last 30 days.
          </Empty>
        }
        onPage={turnTo}
      />
    </Module>
  )
}

function MailRow({ mail }: { mail: Mail }) {
  return (
    <Row
      icon={<MailIcon size={17} />}
      title={mail.recipient}
      detail={
        <>
          {mail.subject} · <TimeAgo time={mail.created_on} />
          {mail.attempts > 1 && ` · ${count(mail.attempts, 'attempt')}`}
          {mail.problem && (
            <Text inherit c="var(--bad)">
              {mail.problem}
            </Text>
          )}
        </>
      }
      aside={<Status {...statuses[mail.status]} />}
    />
  )
}
