import { Menu, useMantineColorScheme } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { Check, LogOut, Monitor, Moon, Sun } from 'lucide-react'

import type { User } from '@/api/types'
import { leave, signOut, useSession } from '@/features/accounts/session'
import { useUser } from '@/features/organizations/queries'
import { showFailure } from '@/ui/toasts'

import { accountLinks } from './navigation'
import classes from './Shell.module.css'

const themes = [
  { scheme: 'light', name: 'Light', Icon: Sun },
  { scheme: 'dark', name: 'Dark', Icon: Moon },
  { scheme: 'auto', name: 'Match the system', Icon: Monitor },
] as const

export function AccountMenu({ user }: { user: User }) {
  const { colorScheme, setColorScheme } = useMantineColorScheme()
  const details = useUser()
  const isConfined = !!useSession().confined_to
  const links = (isConfined ? [] : accountLinks).filter(({ isShown }) => isShown?.(details) ?? true)
  const signingOut = useMutation({
    mutationFn: signOut,
    onSuccess: leave,
    onError: showFailure('Could not sign out'),
  })
  return (
    <Menu position="bottom-end" width={250} shadow="md" withinPortal={false} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <button type="button" className={classes.avatar} aria-label={`Account: ${user.email}`}>
          {Array.from(user.email)[0]}
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label fz="sm" c="var(--mantine-color-text)" style={{ overflowWrap: 'anywhere' }}>
          {user.email}
        </Menu.Label>
        {isConfined && (
          <Menu.Label>
            Single sign-on opens only this organization. For your profile and tokens, sign in another way.
          </Menu.Label>
        )}
        {links.map(({ name, icon: Icon, to }) => (
          <Menu.Item key={name} component={Link} to={to} leftSection={<Icon size={15} />}>
            {name}
          </Menu.Item>
        ))}
        <Menu.Divider />
        {themes.map(({ scheme, name, Icon }) => (
          <Menu.Item
            key={scheme}
            aria-current={scheme === colorScheme}
            leftSection={<Icon size={15} />}
            rightSection={scheme === colorScheme && <Check size={15} />}
            onClick={() => setColorScheme(scheme)}
          >
            {name}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut size={15} />} onClick={() => signingOut.mutate()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
