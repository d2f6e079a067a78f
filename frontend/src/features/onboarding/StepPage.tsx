import { Check } from 'lucide-react'
import type { ReactNode } from 'react'

import { Page } from '@/ui/Page'

import classes from './StepPage.module.css'

const steps = ['Domain', 'Records', 'Encryption', 'Activate', 'Go live'] as const

interface Props {
  step: (typeof steps)[number]
  description: ReactNode
  children: ReactNode
}

export function StepPage({ step, description, children }: Props) {
  const current = steps.indexOf(step)
  return (
    <Page title="Add a site" subject={step} description={description}>
      <ol className={classes.steps} aria-label="Steps">
        {steps.map((name, index) => (
          <li key={name} aria-current={index === current ? 'step' : undefined} data-done={index < current || undefined}>
            <span className={classes.knot} aria-hidden>
              {index < current ? <Check size={14} strokeWidth={3} /> : index + 1}
            </span>
            {name}
          </li>
        ))}
      </ol>
      {children}
    </Page>
  )
}
