"""Managed certificates: from a proxied name to its certificates on the edges, and on to their successors."""
