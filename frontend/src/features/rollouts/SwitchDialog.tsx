import { Checkbox, NativeSelect, TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useSave } from '@/features/changes/useSave'
import { FormDialog } from '@/ui/FormDialog'
import { Notice } from '@/ui/Notice'

import { type EdgeModule, groupChoicesQuery, SWITCHES } from './queries'

export function SwitchDialog({ module, onClose }: { module: EdgeModule; onClose: () => void }) {
  const groups = useQuery(groupChoicesQuery).data ?? []
  const [groupId, setGroupId] = useInputState('')
  const [comment, setComment] = useInputState('')
  const [accepts, setAccepts] = useInputState(false)
  const body = { module: module.name, group_id: groupId || undefined, comment, accept_exposure: accepts }
  const save = useSave({
    platform: true,
    send: () => answer(api.POST(SWITCHES, { body })),
    summary: () => `Switched off: ${module.title}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/comment', '/accept_exposure'])
  return (
    <FormDialog
      title={`Switch off: ${module.title}`}
      action="Switch off"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Notice tone={module.fails_open ? 'warning' : 'info'}>{module.when_off}</Notice>
      <NativeSelect
        data-autofocus
        label="Where"
        data={[{ value: '', label: 'Every edge' }, ...groups]}
        value={groupId}
        onChange={setGroupId}
      />
      <TextInput label="Comment" value={comment} error={errors.fields['/comment']} onChange={setComment} />
      {module.fails_open && (
        <Checkbox
          label="Let through what it would have stopped"
          checked={accepts}
          error={errors.fields['/accept_exposure']}
          onChange={setAccepts}
        />
      )}
    </FormDialog>
  )
}
