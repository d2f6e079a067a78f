import { Anchor, Textarea, type TextareaProps } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Fragment, useState } from 'react'

import { DomainName } from '@/ui/DomainName'
import { verbatim } from '@/ui/inputs'
import { typedDomains } from '@/ui/names'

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

interface InputProps extends Pick<TextareaProps, 'description' | 'error' | 'required'> {
  initial: readonly string[]
  onChange: (hosts: string[]) => void
}

export function HostsInput({ initial, onChange, ...props }: InputProps) {
  const [text, setText] = useState(() => initial.join('\n'))
  return (
    <Textarea
      {...verbatim}
      label="Hostnames"
      description="Full names, one a line. A wildcard such as *.example.com covers one level."
      withAsterisk={false}
      rows={3}
      resize="vertical"
      value={text}
      onChange={({ currentTarget: { value } }) => {
        setText(value)
        onChange(typedDomains(value))
      }}
      {...props}
    />
  )
}
