"""Generated from edge-agent/proto/ by `make build`."""
