import { answer, api } from '@/api/client'

import { ItemsDialog } from './ItemsDialog'
import { newItem } from './kinds'
import type { ListDialogProps } from './listDialogs'
import { ITEMS, listPath } from './queries'
import type { Entry } from './reading'

export function AddItems({ organization, list, onClose }: ListDialogProps) {
  const send = (entries: Entry[], replaces: boolean) => {
    const request = {
      params: listPath(organization.id, list.id),
      body: entries.map((entry) => newItem(list.kind, entry)),
    }
    return answer(replaces ? api.PUT(ITEMS, request) : api.POST(ITEMS, request))
  }
  return <ItemsDialog list={list} target={{ organization }} send={send} onClose={onClose} />
}
