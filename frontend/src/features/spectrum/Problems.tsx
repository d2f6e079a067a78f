import { Notice } from '@/ui/Notice'

export function Problems({ problems }: { problems: string[] }) {
  return (
    <Notice tone="warning">
      {problems.map((problem) => (
        <div key={problem}>{problem}</div>
      ))}
    </Notice>
  )
}
