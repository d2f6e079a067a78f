import { Deliveries } from './Deliveries'
import { Incidents } from './Incidents'
import { Policies } from './Policies'
import { Webhooks } from './Webhooks'

export function AlertsPage() {
  return (
    <>
      <Incidents />
      <Policies />
      <Webhooks />
      <Deliveries />
    </>
  )
}
