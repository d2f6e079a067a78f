import { Text } from '@mantine/core'

import { readableName } from './names'

/** An internationalised name always comes with its ASCII form, so that a look-alike cannot pass for another name. */
export function DomainName({ name }: { name: string }) {
  const readable = readableName(name)
  if (readable === name) return name
  return (
    <>
      <bdi dir="ltr">{readable}</bdi>{' '}
      <Text span inherit fw={400} fz="0.85em" c="dimmed">
        ({name})
      </Text>
    </>
  )
}
