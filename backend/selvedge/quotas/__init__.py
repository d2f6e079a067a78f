"""How much the operator lets each organization have."""
