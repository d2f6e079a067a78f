"""What the edges count of each zone's traffic: totals, top lists and the live tail."""
