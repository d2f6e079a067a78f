import { useState } from 'react'

/** A list in a form. Each row has a key, so that its inputs keep their text when another row goes. */
export function useRows<Value>(initial: Value[]) {
  const [rows, setRows] = useState(() => initial.map((value, key) => ({ key, value })))
  return {
    rows,
    values: rows.map(({ value }) => value),
    add: (value: Value) => setRows([...rows, { key: Math.max(0, ...rows.map(({ key }) => key)) + 1, value }]),
    set: (index: number, value: Value) => setRows(rows.map((row, at) => (at === index ? { ...row, value } : row))),
    remove: (index: number) => setRows(rows.toSpliced(index, 1)),
  }
}

export type RowList<Value> = ReturnType<typeof useRows<Value>>
