import type { components } from './schema.gen'

type Schemas = components['schemas']

export type ApiMessage = Schemas['Message']
export type Change = Schemas['Change']
export type DnsRecord = Schemas['Record']
export type EdgeState = Schemas['EdgeReceipt']
export type ImportResult = Schemas['ImportResult']
export type Organization = Schemas['Account']
export type PageInfo = Schemas['ResultInfo']
export type Platform = Schemas['Platform']
export type RecordBody = Schemas['NewRecordRequest']
export type Token = Schemas['Token']
export type User = Schemas['SessionUser']
export type Zone = Schemas['Zone']
