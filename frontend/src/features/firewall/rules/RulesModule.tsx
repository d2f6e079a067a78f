import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { ArrowLeft, Plus } from 'lucide-react'
import type { ReactNode } from 'react'

import { AppRules } from '@/features/marketplace/installed/AppRules'
import { ButtonLink } from '@/ui/ButtonLink'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { NoRows } from '@/ui/Rows'

import { listCalls } from './calls'
import { type Place, rulesQuery } from './queries'
import { RuleList } from './RuleList'
import classes from './RuleList.module.css'
import { NEW } from './search'
import { templatesOf } from './templates'
import { nouns } from './wording'

interface Props {
  place: Place
  title: string
  description: string
  help: ReactNode
}

export function RulesModule({ place, title, description, help }: Props) {
  const { owner, phase, ruleset } = place
  const query = useQuery(rulesQuery(place))
  const add = (
    <ButtonLink to="." search={{ ruleset, edit: NEW }} leftSection={<Plus size={16} />}>
      Add {nouns[phase]}
    </ButtonLink>
  )
  return (
    <>
      {ruleset && (
        <div>
          <ButtonLink to="." search={{}} size="xs" variant="default" leftSection={<ArrowLeft size={14} />}>
            {title}
          </ButtonLink>
        </div>
      )}
      <Module
        title={ruleset ? `Ruleset ${query.data?.name ?? ''}` : title}
        description={ruleset ? 'These run where a rule of the main list says so.' : description}
        control={owner.mayEdit ? add : <Locked>Read-only</Locked>}
        help={help}
        api={listCalls(place)}
      >
        <Loaded query={query} what="the rules">
          {(listing) => {
            if (listing.rules.length > 0)
              return <RuleList key={listing.id} label={title} place={place} listing={listing} />
            // An operator's rule holds for every site, which no template is meant for.
            const hasTemplates = owner.mayEdit && owner.level !== 'operator' && templatesOf(place).length > 0
            return hasTemplates ? <Templates place={place} /> : <NoRows>There are none yet.</NoRows>
          }}
        </Loaded>
      </Module>
      {owner.zone && !ruleset && <AppRules zone={owner.zone} phase={phase} />}
    </>
  )
}

function Templates({ place }: { place: Place }) {
  const { ruleset } = place
  return (
    <ModuleBody gap="sm">
      <Text size="sm">There are none yet. Write your own, or adapt one of these.</Text>
      <ul className={classes.templates} aria-label="Templates">
        {templatesOf(place).map(({ id, summary, rule }) => (
          <li key={id}>
            <Link className={classes.name} to="." search={{ ruleset, edit: NEW, template: id }}>
              {rule.description}
            </Link>
            <div className={classes.detail}>{summary}</div>
          </li>
        ))}
      </ul>
    </ModuleBody>
  )
}
