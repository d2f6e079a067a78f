"""The audit log: every stored edit is one line."""
