"""The firewall's three phases: what their rules may say, and the edge's form of each."""
