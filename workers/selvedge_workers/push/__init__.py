"""Push: one asyncio loop that keeps every edge at the published version of every scope."""
