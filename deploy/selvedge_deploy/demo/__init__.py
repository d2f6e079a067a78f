"""The demo site: a made-up weaving mill, with the records that a small business would have."""

ZONE = "demo.localhost"
HOST = f"www.{ZONE}"
