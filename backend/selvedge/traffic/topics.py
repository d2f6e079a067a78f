# Each is one entry: two of a zone, and one of an organization.
TRAFFIC = "traffic"
REQUEST_RULES = "request rules"
BULK_REDIRECTS = "bulk redirects"
