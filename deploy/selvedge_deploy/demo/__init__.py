"""The demo site: a made-up weaving mill, with the records that a small business would have."""

ZONE = "demo.localhost"
HOST = f"www.{ZONE}"
TEAMMATES = {
    f"administrator@{ZONE}": "Administrator",
    f"read-only@{ZONE}": "Administrator Read Only",
    f"dns@{ZONE}": "DNS",
    f"audit@{ZONE}": "Audit Logs Viewer",
}
