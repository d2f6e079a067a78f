import { Outlet } from '@tanstack/react-router'
import { ShieldCheck, UserRound } from 'lucide-react'

import { useUser } from '@/features/organizations/queries'
import { type Tab, TabbedPage } from '@/ui/TabbedPage'

import { Address } from './Address'
import { DeleteUser } from './DeleteUser'
import { Details } from './Details'

const tabs: Tab[] = [
  { name: 'Profile', icon: UserRound, to: '/profile' },
  { name: 'Security', icon: ShieldCheck, to: '/profile/security' },
]

export function ProfileLayout() {
  return (
    <TabbedPage title="Your account" description={useUser().email} tabs={tabs}>
      <Outlet />
    </TabbedPage>
  )
}

export function ProfilePage() {
  const user = useUser()
  return (
    <>
      <Details user={user} />
      <Address user={user} />
      <DeleteUser email={user.email} />
    </>
  )
}
