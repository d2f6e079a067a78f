/** They load together, and only when the Traffic app is opened. */

export { BalancersPage } from './BalancersPage'
export { MonitorsPage } from './MonitorsPage'
export { PoolsPage } from './PoolsPage'
