"""Why the push worker has no link to an edge, for whoever stands at that edge."""

from django.utils import timezone

from selvedge.fleet.actions import split_control_address
from selvedge.fleet.models import Edge


def obstacle(edge: Edge) -> str:
    if edge.is_connected:
        return ""
    if edge.lease_ends_on <= timezone.now():
        return f"No push worker has taken up {edge.name}. See that one is running on the control plane."
    host, port = split_control_address(edge.control_address)
    return (
        f"The workers cannot reach {edge.name} at {edge.control_address}: {edge.link_problem or 'no answer yet'}. "
        f"Open TCP port {port} of {host} to the machines of the push workers. "
        "Behind NAT, forward that port, or say with --reach where they find it."
    )
