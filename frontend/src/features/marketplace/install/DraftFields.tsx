import type { AppVersion } from '@/api/types'

import { changesPages } from '../effects'
import { OptionsForm } from '../form/OptionsForm'
import type { PickElement } from '../form/pageControls'
import type { Draft, errorsOf } from './draft'
import classes from './Install.module.css'
import { PagesField } from './PagesField'

interface Props {
  version: AppVersion
  draft: Draft
  /** Absent while nothing is to be marked as wrong. */
  errors?: ReturnType<typeof errorsOf>
  pickElement?: PickElement
  disabled: boolean
  onChange: (changes: Partial<Draft>) => void
}

/** An app's options and, if it changes pages, which ones. */
export function DraftFields({ version, draft, errors, pickElement, disabled, onChange }: Props) {
  return (
    <div className={classes.fields}>
      {version.options.length > 0 && (
        <OptionsForm
          schema={version.options}
          value={draft.options}
          errors={errors?.options}
          pickElement={pickElement}
          disabled={disabled}
          onChange={(options) => onChange({ options })}
        />
      )}
      {changesPages(version) && (
        <fieldset className={classes.pages} disabled={disabled}>
          <PagesField rules={draft.pages} errors={errors?.pages ?? []} onChange={(pages) => onChange({ pages })} />
        </fieldset>
      )}
    </div>
  )
}
