import { Notice } from '@/ui/Notice'

export function SuspendedNotice({ what, reason }: { what: 'site' | 'organization'; reason: string }) {
  return (
    <Notice tone="bad" title={`The operator has suspended this ${what}`}>
      <div>“{reason}”</div>
      Until that is lifted, the edges answer for none of its names. Nothing has been deleted.
    </Notice>
  )
}
