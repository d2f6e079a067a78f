from selvedge.organizations.actions.lifecycle import (
    allow_origins,
    create_organization,
    find_organization,
    keep_from_deletion,
)
from selvedge.organizations.actions.members import Terms, add_member, remove_member

__all__ = [
    "Terms",
    "add_member",
    "allow_origins",
    "create_organization",
    "find_organization",
    "keep_from_deletion",
    "remove_member",
]
