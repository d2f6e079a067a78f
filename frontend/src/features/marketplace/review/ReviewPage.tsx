import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'

import { BackLink } from '@/ui/BackLink'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import { Reason } from '../publishing/Reason'
import { Files } from './Files'
import { Listing } from './Listing'
import { type Review, reviewQuery } from './queries'
import { Verdicts } from './Verdicts'

const help = (
  <>
    <p>
      Approve a version that does what its listing says and nothing else. Be wary of code that is loaded from elsewhere,
      since that can change after your review, and of anything that sends visitors’ data away.
    </p>
    <p>
      A rejected version stays private to its publisher, whose own sites may keep using it. A withdrawn one stops on
      every site, and can never be installed again.
    </p>
  </>
)

export function ReviewPage() {
  const { versionId } = useParams({ from: '/signed-in/operator/apps/$versionId' })
  const review = useQuery(reviewQuery(versionId))
  return (
    <>
      <BackLink to="/operator/apps">App reviews</BackLink>
      <Loaded query={review} what="the version">
        {(loaded) => (
          <>
            <Summary review={loaded} />
            <Files review={loaded} />
          </>
        )}
      </Loaded>
    </>
  )
}

function Summary({ review }: { review: Review }) {
  const { id, name, version, previous, reason } = review
  const path = `/operator/app_versions/${id}`
  const json = { reason: 'Why, for the publisher' }
  return (
    <Module
      title={`${name} ${version}`}
      description={
        previous
          ? `The last approved version before it is ${previous.version}.`
          : 'No earlier version of this app is public.'
      }
      control={<Verdicts review={review} />}
      help={help}
      api={[
        { title: 'Read it', path },
        { title: 'Approve it', method: 'POST', path: `${path}/approve` },
        { title: 'Reject it', method: 'POST', path: `${path}/reject`, json },
        { title: 'Withdraw it', method: 'POST', path: `${path}/withdraw`, json },
      ]}
    >
      <ModuleBody>
        {reason && <Reason version={review} />}
        <Listing review={review} />
      </ModuleBody>
    </Module>
  )
}
