"""Trying platform-wide settings on a few edges first, and switching the edges' modules off."""
