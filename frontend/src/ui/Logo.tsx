import { Group, Text } from '@mantine/core'

import mark from './mark.svg'

export function Logo({ shrinksOnPhones = false }: { shrinksOnPhones?: boolean }) {
  return (
    <Group gap={10} wrap="nowrap">
      <img src={mark} alt="" width={28} height={28} />
      <Text span ff="heading" fz={21} fw={600} lts="-0.02em" visibleFrom={shrinksOnPhones ? 'sm' : undefined}>
        Selvedge
      </Text>
    </Group>
  )
}
