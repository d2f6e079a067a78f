"""Security events, hits and samples: why each request was stopped, and what a rule would do."""
