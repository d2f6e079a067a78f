"""The operator's view of the platform."""
