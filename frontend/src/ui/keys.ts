/** `Object.keys`, for a table of choices whose type names them all. */
export const keysOf = <Key extends string>(table: Record<Key, unknown>) =>
  Object.keys(table).filter((key): key is Key => key in table)
