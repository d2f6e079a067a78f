"""Every write is a recorded change to one scope. Knows other apps only by the kinds that they register."""
