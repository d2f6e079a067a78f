/** Only `import()` reaches this file, so CodeMirror is loaded when somebody edits text. */

import { autocompletion, closeBrackets, closeBracketsKeymap, type CompletionSource } from '@codemirror/autocomplete'
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { setDiagnostics } from '@codemirror/lint'
import { Compartment, Prec } from '@codemirror/state'
import { Decoration, EditorView, keymap } from '@codemirror/view'
import { useEffect, useEffectEvent, useRef } from 'react'

import { suggest } from './completion'
import classes from './Expression.module.css'
import type { Remark, Vocabulary } from './language'
import { tokenize } from './tokens'

export interface EditorProps {
  label: string
  /** Read once. From then on the editor holds the text. */
  initial: string
  onChange: (text: string) => void
  vocabulary?: Vocabulary
  remarks: Remark[]
  isInvalid: boolean
  describedBy: string
  takesFocus: boolean
}

const colours = EditorView.decorations.compute(['doc'], ({ doc }) =>
  Decoration.set(
    tokenize(doc.toString()).map(({ kind, from, to }) =>
      Decoration.mark({ attributes: { 'data-token': kind } }).range(from, to),
    ),
  ),
)

const completing =
  (vocabulary: Vocabulary): CompletionSource =>
  ({ state, pos, explicit }) => {
    const { from, options } = suggest(state.sliceDoc(0, pos), vocabulary)
    return from < pos || explicit ? { from, options, validFor: /^[$\w.]*$/ } : null
  }

const attributes = new Compartment()
const completion = new Compartment()

export default function CodeEditor(props: EditorProps) {
  const { label, vocabulary, remarks, isInvalid, describedBy } = props
  const frame = useRef<HTMLDivElement>(null)
  const view = useRef<EditorView>(null)
  const report = useEffectEvent((text: string) => props.onChange(text))
  const start = useEffectEvent(() => props)

  useEffect(() => {
    const { initial, takesFocus } = start()
    const editor = new EditorView({
      parent: frame.current ?? undefined,
      doc: initial,
      extensions: [
        history(),
        closeBrackets(),
        colours,
        // Tab is left alone, so that it moves on to the next field.
        Prec.low(keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap])),
        attributes.of([]),
        completion.of([]),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) report(state.doc.toString())
        }),
      ],
    })
    editor.dispatch({ selection: { anchor: editor.state.doc.length } })
    if (takesFocus) editor.focus()
    view.current = editor
    return () => editor.destroy()
  }, [])

  useEffect(() => {
    const aria = { 'aria-label': label, 'aria-invalid': String(isInvalid), 'aria-describedby': describedBy }
    view.current?.dispatch({ effects: attributes.reconfigure(EditorView.contentAttributes.of(aria)) })
  }, [label, isInvalid, describedBy])

  useEffect(() => {
    const extension = vocabulary ? autocompletion({ override: [completing(vocabulary)], icons: false }) : []
    view.current?.dispatch({ effects: completion.reconfigure(extension) })
  }, [vocabulary])

  useEffect(() => {
    if (!view.current) return
    const { state } = view.current
    const within = (index: number) => Math.min(index, state.doc.length)
    const marks = remarks.map(({ severity, from, to, cause }) => ({
      severity,
      from: within(from),
      to: within(to),
      message: cause,
    }))
    view.current.dispatch(setDiagnostics(state, marks))
  }, [remarks])

  return <div ref={frame} className={classes.editor} data-invalid={isInvalid} />
}
