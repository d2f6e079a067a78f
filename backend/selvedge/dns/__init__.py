"""DNS records: their types, the rules between them, and zone files."""
