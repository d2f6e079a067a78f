import { SimpleGrid } from '@mantine/core'
import type { ReactNode } from 'react'

import type { Permission } from '@/api/permissions'

import type { Area } from './areas'
import classes from './PermissionTable.module.css'

interface Props {
  areas: Area[]
  /** `label` says what the permission allows, such as "Change DNS". */
  cell: (permission: Permission, label: string) => ReactNode
}

const halves = [
  { title: 'On sites', isOfSites: true },
  { title: 'On the organization', isOfSites: false },
]

export function PermissionTable({ areas, cell }: Props) {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" verticalSpacing="md" style={{ alignItems: 'start' }}>
      {halves.map(({ title, isOfSites }) => (
        <table key={title} className={classes.table} aria-label={`Permissions ${title.toLowerCase()}`}>
          <thead>
            <tr>
              <th scope="col">{title}</th>
              <th scope="col">See</th>
              <th scope="col">Change</th>
            </tr>
          </thead>
          <tbody>
            {areas
              .filter((area) => area.isOfSites === isOfSites)
              .map(({ name, read, edit }) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td>{read && cell(read, `See ${name}`)}</td>
                  <td>{edit && cell(edit, `Change ${name}`)}</td>
                </tr>
              ))}
          </tbody>
        </table>
      ))}
    </SimpleGrid>
  )
}
