import { textParam } from '@/ui/search'

export type Callback = Partial<Record<'code' | 'state' | 'iss' | 'error', string>>

export const readCallback = ({ code, state, iss, error }: Record<string, unknown>): Callback => ({
  code: textParam(code),
  state: textParam(state),
  iss: textParam(iss),
  error: textParam(error),
})
