"""How someone becomes a user."""
