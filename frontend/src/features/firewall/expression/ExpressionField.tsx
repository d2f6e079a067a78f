import { Button, Group, Stack, Text } from '@mantine/core'
import { Code, Rows3 } from 'lucide-react'
import { useId, useState } from 'react'

import { useOwner } from '../owner'
import { Builder } from './Builder'
import { blank } from './conditions'
import classes from './Expression.module.css'
import { ExpressionText } from './ExpressionText'
import { type Condition, findField, type Purpose, type Vocabulary } from './language'
import { print } from './printing'
import { useCheck, useVocabulary } from './queries'
import { Finding, Remarks } from './Remarks'
import { EditorSkeleton, TextEditor } from './TextEditor'
import { tokenize } from './tokens'

interface Props {
  label: string
  value: string
  onChange: (text: string) => void
  /** Why it could not be saved. */
  error?: string
  purpose?: Purpose
  /** The field of a new condition. */
  firstField: string
  mayMatchAll?: boolean
}

/** An expression as conditions or as text. The text is what counts, and only an edit in the builder rewrites it. */
export function ExpressionField(props: Props) {
  const { label, value, onChange, error, purpose = 'rule', firstField, mayMatchAll = false } = props
  const id = useId()
  const owner = useOwner()
  const { vocabulary, isPending } = useVocabulary(owner, purpose)
  const check = useCheck(owner, value, purpose)
  const [chosen, choose] = useState<'builder' | 'text'>()
  // Unfinished conditions make no valid text, so the API could not give them back.
  const [built, setBuilt] = useState<{ text: string; groups: Condition[][] }>()
  const preview = (
    <div className={classes.preview} role="group" aria-label={`${label} as text`}>
      <ExpressionText text={value} />
    </div>
  )
  if (!owner.mayEdit) return preview

  const fresh = blank(firstField)
  const groups = built?.text === value ? built.groups : value.trim() === '' ? [[fresh]] : check.groups
  const builder = chosen !== 'text' && vocabulary && groups && { vocabulary, groups, ...print(groups, vocabulary) }
  const isWaiting = chosen !== 'text' && !builder && (isPending || check.isPending)
  const hasError = check.remarks.some(({ severity }) => severity === 'error')
  // Text that was spelled otherwise has its conditions in other places.
  const isInRows = builder && builder.text === value

  const remarksOn = (group: number, place: number) => {
    if (!isInRows) return []
    const ends = builder.ends.flat()
    const rowOf = (from: number) => ends.find((end) => from < end) ?? ends.at(-1)
    return check.remarks.filter(({ from }) => rowOf(from) === builder.ends[group]?.[place])
  }

  return (
    <Stack role="group" aria-label={label} gap="xs">
      {builder ? (
        <Builder
          groups={builder.groups}
          vocabulary={builder.vocabulary}
          fresh={fresh}
          remarksOn={remarksOn}
          mayMatchAll={mayMatchAll}
          onChange={(changed) => {
            const { text } = print(changed, builder.vocabulary)
            setBuilt({ text, groups: changed })
            onChange(text)
          }}
        />
      ) : isWaiting ? (
        <EditorSkeleton />
      ) : (
        <TextEditor
          label={label}
          initial={value}
          vocabulary={vocabulary}
          remarks={check.remarks}
          isInvalid={hasError || !!error}
          describedBy={id}
          takesFocus={chosen !== undefined}
          onChange={(text) => {
            choose('text')
            onChange(text)
          }}
        />
      )}
      <Group justify="space-between" align="flex-start" gap="xs">
        <Stack gap={6} flex="1 1 16rem" miw={0}>
          {builder && value.trim() !== '' && preview}
          <Stack id={id} gap={4} aria-live="polite">
            {!isInRows && <Remarks remarks={check.remarks} withPlaces={!builder} />}
            {error && !hasError && <Finding tone="bad">{error}</Finding>}
            {check.error && <Finding tone="warning">{`Could not check this. ${check.error.message}`}</Finding>}
            {vocabulary &&
              unknowables(value, vocabulary).map((text) => (
                <Finding key={text} tone="warning">
                  {text}
                </Finding>
              ))}
            {!builder && check.isChecked && check.remarks.length === 0 && !error && (
              <Finding tone="good">This is valid.</Finding>
            )}
            {chosen === 'builder' && !builder && !isWaiting && (
              <Finding tone="neutral">
                {hasError
                  ? 'The builder can show this once the error is mended.'
                  : 'This is more than the builder can show, so it stays as text.'}
              </Finding>
            )}
          </Stack>
          {!builder && !isWaiting && (
            <Text size="xs" c="dimmed">
              Ctrl+Space lists what fits at the cursor.
            </Text>
          )}
        </Stack>
        <Button
          size="xs"
          variant="subtle"
          leftSection={builder ? <Code size={15} /> : <Rows3 size={15} />}
          onClick={() => choose(builder ? 'text' : 'builder')}
        >
          {builder ? 'Edit as text' : 'Use the builder'}
        </Button>
      </Group>
    </Stack>
  )
}

/** "Not from these countries" would stop everybody on an edge that knows no countries. */
function unknowables(text: string, vocabulary: Vocabulary) {
  const names = tokenize(text).map((token) => findField(vocabulary, token.text)?.name ?? '')
  const usesAsNumbers = names.includes('ip.src.asnum')
  const usesCountries = names.some((name) => name.startsWith('ip.src.') && name !== 'ip.src.asnum')
  return [
    ...(usesCountries && !vocabulary.knows_countries ? ['countries'] : []),
    ...(usesAsNumbers && !vocabulary.knows_as_numbers ? ['AS numbers'] : []),
  ].map(
    (what) => `Not every edge has a database of ${what}. Where it is missing, no address has one. Ask the operator.`,
  )
}
