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

interface InputProps extends TagsInputProps {
  value: string[]
  needsOne?: boolean
  onChange: (hosts: string[]) => void
}

export function HostsInput({ needsOne = false, onChange, ...props }: InputProps) {
  return (
    <TagsInput
      {...verbatim}
      label="Hostnames"
      required={needsOne}
      withAsterisk={false}
      description="Full names. A wildcard such as *.example.com covers one level."
      placeholder="Add a name"
      splitChars={[',', ' ', '\n']}
      onChange={(hosts) => onChange([...new Set(hosts.map(typedDomain))])}
      {...props}
    />
  )
}
