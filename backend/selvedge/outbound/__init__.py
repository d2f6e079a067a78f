"""Connections to addresses that a tenant chose. Nothing in the control plane may make one any other way."""
