/** What is left empty is left out, so that a rule sets only what its author chose, and earlier rules keep the rest. */
export function unlessEmpty<Part extends object>(part: Part): Part | undefined {
  return Object.values(part).some((value) => value !== undefined) ? part : undefined
}

export const unlessNone = <Item>(items: Item[]) => (items.length > 0 ? items : undefined)

export const UNCHANGED = { value: '', label: 'Leave as it is' } as const
