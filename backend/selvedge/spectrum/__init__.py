"""TCP and UDP services, on ports that the operator allots."""
