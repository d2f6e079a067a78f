/** From a field in which they are typed or pasted, separated by commas or white space. */
export const addressesIn = (text: string) => text.split(/[\s,]+/).filter(Boolean)
