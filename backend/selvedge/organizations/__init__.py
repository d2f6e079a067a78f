"""Organizations, their members, and the one authorization function."""
