from selvedge.zones.actions.grants import create_grant, delete_grant
from selvedge.zones.actions.lifecycle import create_zone, delete_zone, set_paused, set_type, stop_awaiting_certificate
from selvedge.zones.actions.proof import Finding, activate, record_finding, request_check

__all__ = [
    "Finding",
    "activate",
    "create_grant",
    "create_zone",
    "delete_grant",
    "delete_zone",
    "record_finding",
    "request_check",
    "set_paused",
    "set_type",
    "stop_awaiting_certificate",
]
