import { notifications } from '@mantine/notifications'

import { Notice } from './Notice'

/** For a control with no form around it to show the error in. */
export const showFailure = (title: string) => (error: Error) => {
  notifications.clean()
  notifications.show({
    role: 'presentation',
    autoClose: false,
    message: (
      <Notice tone="bad" title={title}>
        {error.message}
      </Notice>
    ),
  })
}
