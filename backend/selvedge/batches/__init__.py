"""Several writes to one zone as one change."""
