from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import never
from selvedge.sso.models import Connection, Identity

_A_WAY_IN = never("Single sign-on decides who gets in, so it is changed only on its own page.")

register(
    Kind(
        "sso_connection",
        Connection,
        nouns=("single sign-on provider", "single sign-on providers"),
        describe=lambda connection: f"single sign-on through {connection['issuer']}",
        permission=Permission.MEMBERS_READ,
        owner_columns=("organization_id",),
        undo=_A_WAY_IN,
    )
)
register(
    Kind(
        "sso_identity",
        Identity,
        nouns=("single sign-on identity", "single sign-on identities"),
        describe=lambda identity: f"the single sign-on identity {identity['email'] or identity['subject']}",
        permission=Permission.MEMBERS_READ,
        owner_columns=("user_id", "organization_id"),
        undo=_A_WAY_IN,
    )
)
