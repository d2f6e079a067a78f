"""The edges, what has been published for them, and what each is known to serve."""
