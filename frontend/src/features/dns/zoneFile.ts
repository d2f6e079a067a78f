/** The line that a refusal names, to be shown beside it. */
export async function lineAtFault(file: Blob, refusal: string): Promise<string | undefined> {
  const number = /^line (\d+):/.exec(refusal)?.[1]
  if (!number) return undefined
  const line = (await file.text()).split(/\r\n|\r|\n/)[Number(number) - 1]?.trim()
  return line && line.length > 200 ? `${line.slice(0, 200)}…` : line
}

/** A browser will not send a file that was edited after it was chosen, and would report only a network error. */
export async function refuseIfChanged(file: Blob) {
  try {
    await file.slice(0, 1).arrayBuffer()
  } catch (cause) {
    throw new Error('The file has changed since you chose it. Choose it again.', { cause })
  }
}
