import { Button, Text } from '@mantine/core'
import { Plus } from 'lucide-react'
import { Fragment, useState } from 'react'

import classes from './Builder.module.css'
import { ConditionRow } from './ConditionRow'
import type { Condition, Remark, Vocabulary } from './language'

interface Props {
  /** A request matches if it meets all the conditions of any one group. */
  groups: Condition[][]
  /** What a new condition starts as. */
  fresh: Condition
  vocabulary: Vocabulary
  remarksOn: (group: number, place: number) => Remark[]
  /** Whether the last condition can be removed, which leaves every request. */
  mayMatchAll: boolean
  onChange: (groups: Condition[][]) => void
}

export function Builder({ groups, fresh, vocabulary, remarksOn, mayMatchAll, onChange }: Props) {
  const [newest, setNewest] = useState<Condition>()
  const total = groups.flat().length
  const put = (index: number, group: Condition[]) => {
    const rest = groups.toSpliced(index, 1, ...(group.length > 0 ? [group] : []))
    onChange(rest.length > 0 ? rest : [[]])
  }
  const adder = (name: string, index: number) => (
    <Button
      size="compact-sm"
      variant="default"
      className={classes.add}
      leftSection={<Plus size={14} />}
      onClick={() => {
        const condition = { ...fresh }
        setNewest(condition)
        put(index, [...(groups[index] ?? []), condition])
      }}
    >
      {name}
    </Button>
  )
  if (total === 0) {
    return (
      <div className={classes.group}>
        <Text size="sm">Every request matches.</Text>
        {adder('Add a condition', 0)}
      </div>
    )
  }
  return (
    <div className={classes.builder}>
      {groups.map((group, index) => (
        <Fragment key={index}>
          {index > 0 && <div className={classes.or}>or</div>}
          <div className={classes.group}>
            {group.map((condition, place) => (
              <Fragment key={place}>
                {place > 0 && <div className={classes.and}>and</div>}
                <ConditionRow
                  label={`Condition ${groups.slice(0, index).flat().length + place + 1}`}
                  condition={condition}
                  vocabulary={vocabulary}
                  remarks={remarksOn(index, place)}
                  takesFocus={condition === newest}
                  onChange={(changed) => put(index, group.with(place, changed))}
                  onRemove={total > 1 || mayMatchAll ? () => put(index, group.toSpliced(place, 1)) : undefined}
                />
              </Fragment>
            ))}
            <div className={classes.adders}>
              {adder('And', index)}
              {index === groups.length - 1 && adder('Or', groups.length)}
            </div>
          </div>
        </Fragment>
      ))}
    </div>
  )
}
