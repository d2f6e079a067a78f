"""Run in a stack's own Django: what the API takes only from a browser, with a key in hand or a provider to ask."""

from selvedge.accounts.actions.users import create_user
from selvedge.accounts.actors import actor_for
from selvedge.accounts.models import AuthenticatorApp
from selvedge.approvals.models import Approver, ProtectedZone
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Secret
from selvedge.changes.recording import changing
from selvedge.organizations.actions import create_organization
from selvedge.sso.actions.connections import ConnectionDraft, save_connection
from selvedge.zones.actions import create_zone

user = create_user("careful@example.test", "a password of the stored release", actor=SYSTEM)
organization = create_organization("Careful", owner=user, actor=SYSTEM)
zone = create_zone(organization, "careful.test", actor=actor_for(user))
save_connection(organization, ConnectionDraft("careful", "https://id.test", "id", None, "secret"), {}, actor=SYSTEM)
with changing(user, actor=SYSTEM) as change:
    change.created(user.security_keys.create(name="Desk", credential_id=b"\x01", public_key=b"\xff"))
    change.created(AuthenticatorApp.objects.create(user=user, seed=Secret.keep("JBSWY3DPEHPK3PXP")))
with changing(organization, actor=SYSTEM) as change:
    change.created(user.sso_identities.create(organization=organization, issuer="https://id.test", subject="1"))
    change.created(ProtectedZone.objects.create(organization=organization, name=zone.name, zone=zone))
    ids = {"membership_id": organization.memberships.get().id, "user_id": user.id}
    change.created(Approver.objects.create(organization=organization, name=user.email, **ids))
