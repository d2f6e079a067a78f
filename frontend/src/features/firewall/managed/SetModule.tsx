import { Button, Group, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import type { ReactNode } from 'react'

import { useSave } from '@/features/changes/useSave'
import { ButtonLink } from '@/ui/ButtonLink'
import { Confirm } from '@/ui/Confirm'
import { count, list, number } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Status, type StatusLook } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { saveCall } from '../rules/calls'
import { bodyOfRule, type Rule, type RuleBody } from '../rules/draft'
import { addRule, type Listing, patchRule, type Place, replaceRule } from '../rules/queries'
import classes from './Managed.module.css'
import { RecentMatches } from './RecentMatches'
import {
  actionOf,
  countStopping,
  isRunning,
  levelOf,
  type ManagedSet,
  OWASP,
  rulesOf,
  thresholdOf,
  withAction,
} from './tuning'

interface Props {
  place: Place
  listing: Listing
  set: ManagedSet
  help: ReactNode
}

const logOnly = ({ id, name }: ManagedSet): RuleBody => ({
  description: name,
  expression: 'true',
  action: 'execute',
  action_parameters: { id, overrides: { action: 'log' } },
})

function stateOf(rule: Rule | undefined): StatusLook {
  if (!rule?.enabled) return { tone: 'neutral', label: 'Off' }
  const action = actionOf(rule.action_parameters?.overrides ?? {})
  if (action === 'log') return { tone: 'info', label: 'Logging only' }
  return { tone: 'good', label: action === 'block' ? 'Blocking' : 'Challenging' }
}

export function SetModule(props: Props) {
  const { place, listing, set, help } = props
  const running = listing.rules.filter(
    ({ action, action_parameters }) => action === 'execute' && action_parameters?.id === set.id,
  )
  const rule = running.find(({ enabled }) => enabled) ?? running[0]
  return (
    <Module
      title={set.name}
      description={set.description + (set.release && ` Release ${set.release}.`)}
      control={<Status {...stateOf(rule)} />}
      help={help}
      api={[
        { title: 'List the sets and their rules', path: '/firewall/managed_sets' },
        saveCall(place, listing, rule ? bodyOfRule(rule) : logOnly(set)),
      ]}
    >
      <ModuleBody>
        {set.problem && (
          <Notice tone="warning" title="The operator’s present files for this set are not in use">
            {set.problem}
          </Notice>
        )}
        {running.length > 1 && (
          <Notice tone="neutral">
            {running.length} rules run this set. This shows the first that is on, and the list below has them all.
          </Notice>
        )}
        {rule?.enabled ? <Running {...props} rule={rule} /> : <Proposal {...props} rule={rule} />}
        {set.uncompiled.length > 0 && <Uncompiled set={set} />}
      </ModuleBody>
    </Module>
  )
}

function Proposal({ place, listing, set, rule }: Props & { rule?: Rule }) {
  const { owner } = place
  const start = useSave({
    ...owner.target,
    send: () => (rule ? patchRule(owner, listing, rule.id, { enabled: true }) : addRule(place, logOnly(set))),
    summary: () => (rule ? `Switched the ${set.name} on` : `The ${set.name} now logs what it would block`),
    onError: showFailure(`Could not switch the ${set.name} on`),
  })
  if (set.version === '0') return <Text size="sm">The operator’s workers have not compiled this set yet.</Text>
  return (
    <Group justify="space-between">
      <Text size="sm" flex="1 1 20rem">
        {rule
          ? 'It is switched off, and keeps its settings.'
          : 'Let it log first. No request is stopped, and you see what would be before you decide to block.'}
      </Text>
      {owner.mayEdit && (
        <Button variant={rule ? 'default' : 'filled'} loading={start.isPending} onClick={() => start.mutate()}>
          {rule ? 'Switch on' : 'Start logging'}
        </Button>
      )}
    </Group>
  )
}

function Running({ place, set, rule }: Props & { rule: Rule }) {
  const { owner } = place
  const { overrides = {}, profiles = [] } = rule.action_parameters ?? {}
  const isLogging = actionOf(overrides) === 'log'
  const stopping = countStopping(overrides)
  const action_parameters = { ...rule.action_parameters, overrides: withAction(overrides, 'block') }
  const [isConfirming, confirmation] = useDisclosure()
  const block = useSave({
    ...owner.target,
    send: () => replaceRule(place, rule, { ...bodyOfRule(rule), action_parameters }),
    summary: () => `The ${set.name} now blocks`,
    onSaved: confirmation.close,
  })
  const rules = rulesOf(set)
  const titles = profiles.map((name) => set.profiles.find((profile) => profile.name === name)?.title ?? name)
  const facts = {
    'Applies to': rule.expression === 'true' ? 'Every request' : 'Some requests',
    'Rules running': `${number(rules.filter((each) => isRunning(overrides, each)).length)} of ${number(rules.length)}`,
    ...(set.id === OWASP && {
      'Paranoia level': levelOf(overrides),
      'Score threshold': thresholdOf(overrides),
      Profiles: list(titles) || 'None',
    }),
  }
  return (
    <>
      <Group justify="space-between">
        <dl className={classes.facts}>
          {Object.entries(facts).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <Group gap="xs">
          <ButtonLink variant="default" to="." search={{ edit: rule.id }}>
            {owner.mayEdit ? 'Configure' : 'View'}
          </ButtonLink>
          {isLogging && owner.mayEdit && <Button onClick={confirmation.open}>Start blocking</Button>}
        </Group>
      </Group>
      {isLogging && stopping > 0 && (
        <Notice tone="warning">It still stops some requests, because of {count(stopping, 'override')}.</Notice>
      )}
      {owner.zone ? (
        <RecentMatches owner={owner} zone={owner.zone} set={set} isLogging={isLogging} />
      ) : (
        <Text size="sm" c="dimmed">
          What it finds is among the events of each site.
        </Text>
      )}
      {isConfirming && (
        <Confirm
          title={`Block with the ${set.name}?`}
          action="Start blocking"
          save={block}
          onClose={confirmation.close}
        >
          Requests like those that it logs will be refused from now on. If some of them were your own users’, make
          exceptions from their events first.
        </Confirm>
      )}
    </>
  )
}

function Uncompiled({ set: { name, uncompiled } }: { set: ManagedSet }) {
  const reasons = [...new Set(uncompiled.map(({ reason }) => reason))]
  return (
    <details className={classes.uncompiled}>
      <summary>{count(uncompiled.length, 'rule')} of this release could not be compiled, and never run</summary>
      <dl aria-label={`Uncompiled rules of the ${name}`}>
        {reasons.map((reason) => (
          <div key={reason}>
            <dt>{reason}</dt>
            <dd>
              {uncompiled
                .filter((rule) => rule.reason === reason)
                .map(({ number: id, description }, index) => (
                  <code key={index} title={description}>
                    {id}
                  </code>
                ))}
            </dd>
          </div>
        ))}
      </dl>
    </details>
  )
}
