import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'

import { BackLink } from '@/ui/BackLink'
import { Loaded } from '@/ui/Loaded'

import { Crashes } from './Crashes'
import { edgeQuery } from './queries'
import { Refusals } from './Refusals'
import { RevokeEdge } from './RevokeEdge'
import { Routing } from './Routing'
import { Vitals } from './Vitals'

export function EdgePage() {
  const { edgeId } = useParams({ from: '/signed-in/operator/edges/$edgeId' })
  const query = useQuery(edgeQuery(edgeId))
  return (
    <>
      <BackLink to="/operator/edges">All edges</BackLink>
      <Loaded query={query} what="the edge">
        {(edge) => (
          <>
            <Vitals edge={edge} />
            <Routing edge={edge} />
            <Refusals edge={edge} />
            <Crashes edge={edge} />
            <RevokeEdge edge={edge} />
          </>
        )}
      </Loaded>
    </>
  )
}
