import { PasswordInput, type PasswordInputProps, TextInput, type TextInputProps } from '@mantine/core'

import { verbatim } from '@/ui/inputs'

const needed = { size: 'md', required: true, withAsterisk: false } as const

export const EmailField = (props: TextInputProps) => (
  <TextInput {...needed} label="Email" type="email" autoComplete="username" {...props} />
)

export const PasswordField = (props: PasswordInputProps) => (
  <PasswordInput {...needed} label="Password" autoComplete="current-password" {...props} />
)

export const NewPasswordField = (props: PasswordInputProps) => (
  <PasswordField
    autoComplete="new-password"
    description="At least 12 characters. A few unrelated words work well."
    {...props}
  />
)

export const TotpField = (props: TextInputProps) => (
  <TextInput
    {...needed}
    {...verbatim}
    label="Code from your app"
    inputMode="numeric"
    autoComplete="one-time-code"
    placeholder="123456"
    {...props}
  />
)

export const RecoveryCodeField = (props: TextInputProps) => (
  <TextInput {...needed} {...verbatim} label="Recovery code" description="Each works once." {...props} />
)
