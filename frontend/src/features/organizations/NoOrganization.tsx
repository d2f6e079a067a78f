import { Building2 } from 'lucide-react'

import { ButtonLink } from '@/ui/ButtonLink'
import { Empty } from '@/ui/Empty'

import { CreateOrganization } from './CreateOrganization'
import { useUser } from './queries'

export function NoOrganization({ fillsPage = false }: { fillsPage?: boolean }) {
  const { email, email_verified, can_create_accounts } = useUser()
  const verify = !email_verified && <ButtonLink to="/profile">Verify your address</ButtonLink>
  return (
    <Empty
      fillsPage={fillsPage}
      icon={Building2}
      title="You are in no organization"
      actions={can_create_accounts ? <CreateOrganization /> : verify}
    >
      Every site belongs to one. {can_create_accounts ? 'Create your own, or ask' : 'Ask'} an administrator to invite{' '}
      {email}.{!email_verified && ' Invitations show here once that address is verified.'}
    </Empty>
  )
}
