export { OrganizationAnalytics, ZoneAnalytics } from './layouts'
export { PrivacyPage } from './PrivacyPage'
export { TailPage } from './tail/TailPage'
export { TrafficPage } from './TrafficPage'
