"""Which requests reach a site, and why the others did not."""
