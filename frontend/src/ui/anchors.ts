/** The fragment of an address that leads to the module with this title. */
export const anchorOf = (title: string) => (title.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-')
