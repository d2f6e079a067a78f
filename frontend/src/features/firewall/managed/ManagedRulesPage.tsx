import { useQuery } from '@tanstack/react-query'

import { SettingSelect } from '@/features/settings/SettingSelect'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'

import { useOwner } from '../owner'
import { MANAGED } from '../phases'
import { EditorPage } from '../rules/EditorPage'
import { type Place, rulesQuery } from '../rules/queries'
import { RulesModule } from '../rules/RulesModule'
import { useRuleSearch } from '../rules/search'
import { managedSetsQuery } from './queries'
import { SetModule } from './SetModule'
import { OWASP } from './tuning'

const scoreHelp = (
  <>
    <p>
      Each rule adds 2 to 5 points for each value that it matches, and the set acts on a request whose total reaches the
      threshold. It inspects the path, the query, the headers, the cookies and the first 128 KiB of the body. A set that
      the organization runs applies too, whatever a site has chosen here.
    </p>
    <p>
      A rule’s own override wins over its category’s, and that over the set’s. A rule that is set to log adds nothing to
      the score. One that is set to block or challenge acts by itself, whatever the score.
    </p>
  </>
)

const patchesHelp = (
  <p>
    These know the exploits for two flaws of Apache Struts, for Shellshock and for Log4Shell, and act at the first
    match. They buy time for an upgrade, and do not replace it.
  </p>
)

const exceptionsHelp = (
  <p>
    An exception spares some requests a set or some of its rules, and must stand before the rule that runs the set. Keep
    it narrow: one path, the rules that matched, and the field that they matched. An event offers just that, ready-made.
    A site’s exception lifts none of its organization’s rules.
  </p>
)

export function ManagedRulesPage() {
  const place: Place = { owner: useOwner(), phase: MANAGED }
  const search = useRuleSearch()
  if (search.edit) {
    const help = (
      <>
        {scoreHelp}
        {exceptionsHelp}
      </>
    )
    return <EditorPage place={place} search={search} help={help} />
  }
  return (
    <>
      <Sets place={place} />
      <RulesModule
        place={place}
        title="Exceptions and order"
        description="An exception holds for the sets beneath it. Hits are of the last 24 hours."
        help={exceptionsHelp}
      />
      {place.owner.zone && <WorkBudget />}
    </>
  )
}

function Sets({ place }: { place: Place }) {
  const setsQuery = useQuery(managedSetsQuery)
  const listing = useQuery(rulesQuery(place)).data
  return (
    <Loaded query={setsQuery} what="the managed rules">
      {(sets) =>
        listing &&
        sets
          .toSorted((one, other) => Number(other.id === OWASP) - Number(one.id === OWASP))
          .map((set) => (
            <SetModule
              key={set.id}
              place={place}
              listing={listing}
              set={set}
              help={set.id === OWASP ? scoreHelp : patchesHelp}
            />
          ))
      }
    </Loaded>
  )
}

const verdicts = [
  { value: 'block', label: 'Block' },
  { value: 'challenge', label: 'Challenge' },
  { value: 'log', label: 'Log and let through' },
] as const

function WorkBudget() {
  const setting = useZoneSetting('work_budget_action')
  return (
    <Module
      title="Work budget"
      description="What becomes of a request that takes too much work to inspect."
      control={<SettingSelect setting={setting} options={verdicts} />}
      api={setting.calls}
      help={
        <p>
          The edge spends a bounded amount of work on each request, so that none can slow it down. Ordinary requests
          stay far below that. If those that exceed it are let through, an attacker can pad a request until the rest of
          it goes uninspected.
        </p>
      }
    />
  )
}
