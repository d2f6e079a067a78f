"""Zones and the proof that an organization controls one."""
