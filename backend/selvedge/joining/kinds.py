from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import OPERATORS
from selvedge.joining.models import EdgeInvitation, Revocation
from selvedge.tls.actions.edges import register_revocations

register(
    Kind(
        "edge_invitation",
        EdgeInvitation,
        nouns=("invitation of an edge", "invitations of edges"),
        describe=lambda invitation: f"the invitation of the edge {invitation['name']}",
        permission=Permission.OPERATE,
        unrecorded=("digest",),
        undo=OPERATORS,
        is_final=True,
    )
)
register_revocations(lambda digest: Revocation.objects.filter(key_digest=digest).exists())
