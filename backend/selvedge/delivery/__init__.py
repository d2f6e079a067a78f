"""How responses reach a zone's visitors: compression, HTTPS rewrites, IPv6, maintenance and error pages."""
