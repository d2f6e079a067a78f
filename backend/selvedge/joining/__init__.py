"""How an edge comes into the fleet by a token, and how it is shut out."""
