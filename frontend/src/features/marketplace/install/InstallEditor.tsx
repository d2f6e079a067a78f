import { Button } from '@mantine/core'
import { useId, useMemo, useRef, useState } from 'react'

import { formErrors, hasCode } from '@/api/errors'
import { may } from '@/api/permissions'
import type { AppVersion, Install, Zone } from '@/api/types'
import { Form } from '@/ui/Form'
import { LeavingGuard } from '@/ui/LeavingGuard'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { changesPages } from '../effects'
import { PreviewPane } from '../preview/PreviewPane'
import { Clashes, isOpen } from './Clashes'
import { Differences } from './Differences'
import { bodyOf, type Draft, draftOf, errorsOf, isSame, type Settings } from './draft'
import { DraftFields } from './DraftFields'
import classes from './Install.module.css'
import { faultOf } from './pages'
import { PlanModule } from './PlanModule'
import { SaveBar } from './SaveBar'
import { saveCall, useInstall, verbOf } from './saving'
import { Unproxied } from './Unproxied'
import { usePane } from './usePane'
import { usePlan } from './usePlan'

const CLASH = 7401
const DRAFT = 'A draft cannot be installed until it is published.'

const help = (
  <p>
    The preview is yours alone: visitors get nothing until you save. The options of an app that changes pages are sent
    to every visitor’s browser, so put no secret in them.
  </p>
)

interface Props {
  zone: Zone
  version: AppVersion
  /** Absent for a new install. With a version other than its own, this is an upgrade. */
  install?: Install
  start: Settings
}

export function InstallEditor({ zone, version, install, start }: Props) {
  const task = { zone, version, install }
  const formId = useId()
  const editor = useRef<HTMLDivElement>(null)
  const [saved, setSaved] = useState(() => draftOf(start))
  const [draft, setDraft] = useState(saved)
  // Nothing is marked as wrong before the first attempt to save. From then on, the marks follow the typing.
  const [isInsisting, setInsisting] = useState(false)
  const [attempts, setAttempts] = useState(0)

  const body = useMemo(() => bodyOf(draft), [draft])
  const planned = useMemo(
    () => ({ ...body, version_id: version.id, ...(install ? { install_id: install.id } : { app_id: version.app_id }) }),
    [body, version, install],
  )
  const isDraft = version.status === 'draft'
  const live = usePlan(zone, planned, !isDraft)
  // Why the site cannot have this version, such as one that is under review.
  const obstacle = isDraft ? DRAFT : formErrors(live.refusal, ['/version_id']).fields['/version_id']
  const mayEdit = may(zone, 'app:edit')
  const isWidget = changesPages(version)
  const { preview, pane, hasPane, showPane, pickInView } = usePane({
    zoneId: zone.id,
    versionId: version.id,
    installId: install?.id,
    options: body.options,
    pages: body.pages,
    enabled: mayEdit && isWidget && !version.preview.hide,
  })

  const save = useInstall(task, (result) => {
    const settled = draftOf(result)
    setSaved(settled)
    // What was typed while it was being saved stays.
    setDraft((present) => (present === draft ? settled : present))
    setInsisting(false)
  })
  const change = (changes: Partial<Draft>) => {
    if (save.isError) save.reset()
    setDraft((present) => ({ ...present, ...changes }))
  }

  const clashes = live.plan?.clashes ?? []
  const unsettled = clashes.filter((clash) => isOpen(clash, draft.choices)).length
  const errors = errorsOf(save.error ?? live.refusal, draft.pages)
  const isChanged = !isSame(draft, saved)
  const verb = verbOf(task)
  const submit = () => {
    const openChoice = editor.current?.querySelector<HTMLElement>('input[data-open]')
    setInsisting(true)
    if (draft.pages.some(faultOf)) setAttempts(attempts + 1)
    else if (live.isCurrent && !live.refusal && openChoice) openChoice.focus()
    else if (mayEdit && !obstacle) save.mutate(body)
  }
  const isOvertaken = verb === 'Save' && !save.isPending && !!install && !isSame(draftOf(install), saved)
  const takeTheirs = () => {
    setSaved(draftOf(start))
    setDraft(draftOf(start))
  }

  const hasFields = isWidget || version.options.length > 0
  return (
    <div ref={editor} className={classes.editor}>
      {obstacle && (
        <Notice tone="info" title="For previewing only">
          {obstacle}
        </Notice>
      )}
      {version.carries.some((kind) => kind !== 'dns') && <Unproxied zone={zone} />}
      {isOvertaken && (
        <Notice
          tone="warning"
          title="Someone has changed this app since you opened it"
          action={
            <Button variant="default" size="xs" onClick={takeTheirs}>
              Show their options
            </Button>
          }
        >
          Saving would replace their options with these.
        </Notice>
      )}
      {live.plan?.upgrade && <Differences upgrade={live.plan.upgrade} schema={version.options} />}
      <div className={classes.columns}>
        <Form
          id={formId}
          hidden={!hasFields}
          noValidate
          onSubmit={submit}
          busy={save.isPending}
          refusal={save.error ?? attempts}
        >
          <Module
            title="Options"
            description={
              mayEdit ? `Nothing changes until you ${verb.toLowerCase()}.` : 'Read-only: your roles cannot change them.'
            }
            help={help}
            api={[saveCall(task, body)]}
          >
            <DraftFields
              version={version}
              draft={draft}
              errors={isInsisting ? errors : undefined}
              pickElement={pickInView}
              disabled={!mayEdit}
              onChange={change}
            />
          </Module>
        </Form>
        {hasPane && (
          <div ref={pane} className={classes.preview}>
            <PreviewPane preview={preview} />
          </div>
        )}
        {!obstacle && (
          <PlanModule
            schema={version.options}
            live={live}
            install={install}
            call={{
              title: 'See the changes, saving nothing',
              method: 'POST',
              path: `/zones/${zone.id}/apps/plan`,
              json: planned,
            }}
          >
            <Clashes
              clashes={clashes}
              choices={draft.choices}
              disabled={!mayEdit}
              onChange={(choices) => change({ choices })}
            />
          </PlanModule>
        )}
      </div>
      {!obstacle && mayEdit && (
        <SaveBar
          formId={formId}
          verb={verb}
          live={live}
          unsettled={unsettled}
          isChanged={isChanged}
          isPending={save.isPending}
          // The API's words for a clash are meant for scripts, and the plan is about to show it.
          problem={save.error && !hasCode(save.error, CLASH) ? errors.rest : undefined}
          onShowPreview={hasPane ? showPane : undefined}
        />
      )}
      {isChanged && !obstacle && <LeavingGuard />}
    </div>
  )
}
