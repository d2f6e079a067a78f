import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useMemo } from 'react'

import { api, result } from '@/api/client'

import { listsQuery } from '../lists/queries'
import type { Owner } from '../owner'
import { type Purpose, remarksOf, type Vocabulary } from './language'

const CHECK_DELAY_MS = 300

export function useVocabulary({ listsOf }: Owner, purpose: Purpose) {
  const { data: language, isPending } = useQuery({
    queryKey: ['rules language'],
    queryFn: () => result(api.GET('/rules/language')),
    staleTime: 60_000,
  })
  const { data: lists } = useQuery({ ...listsQuery(listsOf ?? ''), enabled: listsOf !== undefined })
  const vocabulary = useMemo((): Vocabulary | undefined => {
    const fields = language?.fields.filter((field) => purpose === 'counting' || !field.is_of_response)
    return language && fields && { ...language, fields, lists: lists ?? [] }
  }, [language, lists, purpose])
  return { vocabulary, isPending }
}

/** What the API makes of the text, asked after a pause in typing. It says nothing of an earlier text. */
export function useCheck(owner: Owner, text: string, purpose: Purpose) {
  const [expression] = useDebouncedValue(text, CHECK_DELAY_MS)
  const isWanted = owner.mayEdit && text.trim() !== ''
  const { data, error, isPending } = useQuery({
    queryKey: ['expressions', owner.path, purpose, text],
    queryFn: ({ signal }) =>
      result(
        api.POST(`${owner.route}/rulesets/expressions/check`, {
          params: { path: owner.ids },
          body: { expression: text, purpose },
          signal,
        }),
      ),
    enabled: isWanted && expression === text,
    gcTime: 0,
  })
  const remarks = useMemo(() => (data ? remarksOf(text, data) : []), [data, text])
  return { remarks, groups: data?.groups ?? undefined, isChecked: !!data, error, isPending: isWanted && isPending }
}
