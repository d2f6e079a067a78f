import { useLocation } from '@tanstack/react-router'

/** A link's secret follows the #, so that it reaches no server's log. */
export const useLinkToken = () => useLocation({ select: ({ hash }) => hash })
