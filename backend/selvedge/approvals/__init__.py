"""Changes that are not live yet: drafts, and what waits for a second person."""
