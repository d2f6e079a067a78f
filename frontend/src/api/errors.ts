import type { ApiMessage } from './types'

/** One thing the API objects to. `pointer` is the JSON Pointer of the field at fault. */
export interface Problem {
  message: string
  pointer?: string
  code?: number
}

export class ApiError extends Error {
  /** `status` is 0 when no answer came, or when the dashboard itself refused the input. */
  constructor(
    readonly status: number,
    readonly problems: Problem[],
  ) {
    super(problems.map((problem) => problem.message).join(' '))
  }
}

/** The write is not live, and waits for a second person. */
export class Held extends ApiError {
  constructor(readonly proposalId: string) {
    super(403, [{ message: 'This waits for a second person’s approval.' }])
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status

export const hasCode = (error: unknown, code: number) =>
  error instanceof ApiError && error.problems.some((problem) => problem.code === code)

/** An error's chain holds the cause; its own message is then only a heading, such as "DNS validation error". */
export function problemsOf(errors: ApiMessage[]): Problem[] {
  return errors.flatMap((error) =>
    (error.error_chain?.length ? error.error_chain : [error]).map(({ message, code }) => ({
      message,
      code,
      pointer: error.source?.pointer,
    })),
  )
}

export interface FormErrors {
  /** Messages by the pointer of the field they belong beside. */
  fields: Partial<Record<string, string>>
  /** Whatever names no field on show, so that no message is lost. */
  rest?: string
}

export function formErrors(error: Error | null, pointers: string[]): FormErrors {
  if (!(error instanceof ApiError)) return { fields: {}, rest: error?.message }
  const errors: FormErrors = { fields: {} }
  for (const { message, pointer } of error.problems) {
    const field = pointers.find((candidate) => `${pointer ?? ''}/`.startsWith(`${candidate}/`))
    if (field) errors.fields[field] = append(errors.fields[field], withoutPath(message, pointer))
    else errors.rest = append(errors.rest, message)
  }
  return errors
}

/** The API starts some messages with the field's path, which is noise beside the field itself. */
function withoutPath(message: string, pointer = ''): string {
  const path = `${pointer.slice(1).replaceAll('/', '.')}: `
  return message.startsWith(path) ? message.slice(path.length) : message
}

const append = (text: string | undefined, more: string) => (text ? `${text} ${more}` : more)
