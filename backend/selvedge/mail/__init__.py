"""Outgoing mail. Actions queue it in their own transaction, and the workers send it."""
