import { Anchor, TagsInput, type TagsInputProps } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Fragment } from 'react'

import { DomainName } from '@/ui/DomainName'
import { verbatim } from '@/ui/inputs'
import { typedDomain } from '@/ui/names'

const SHOWN = 4

/** The names of a certificate, which may have a hundred. */
export function Hosts({ hosts }: { hosts: readonly string[] }) {
  const [isOpen, { toggle }] = useDisclosure()
  return (
    <>
      {(isOpen ? hosts : hosts.slice(0, SHOWN)).map((host, index) => (
        <Fragment key={host}>
          {index > 0 && ', '}
          <DomainName name={host} />
        </Fragment>
      ))}{' '}
      {hosts.length > SHOWN && (
        <Anchor component="button" type="button" inherit underline="always" aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? 'show fewer' : `and ${hosts.length - SHOWN} more`}
        </Anchor>
      )}
    </>
  )
}

export function HostsInput({ onChange, ...props }: TagsInputProps & { onChange: (hosts: string[]) => void }) {
  return (
    <TagsInput
      {...verbatim}
      label="Hostnames"
      description="Full names. A wildcard such as *.example.com covers one level."
      placeholder="Add a name"
      splitChars={[',', ' ', '\n']}
      onChange={(hosts) => onChange([...new Set(hosts.map(typedDomain))])}
      {...props}
    />
  )
}
