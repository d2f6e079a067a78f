"""Brings what the edges have recorded into PostgreSQL, and keeps it within bounds there."""
