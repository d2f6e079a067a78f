"""The routes for API tokens and keys, which need to know organizations and zones."""
