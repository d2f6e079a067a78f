"""What an operator does before the first tenant can work. A program of its own, since it needs the site's settings."""

import json
import sys
from pathlib import Path

import django


def provision(folder, origins, zones, edges):
    from django.core.management import call_command

    from selvedge.accounts.actions.tokens import TokenDraft, create_token
    from selvedge.accounts.actions.users import create_user
    from selvedge.accounts.actors import actor_for
    from selvedge.accounts.policies import everything
    from selvedge.changes.actors import SYSTEM
    from selvedge.fleet.actions import set_edge
    from selvedge.organizations.actions import allow_origins, create_organization
    from selvedge.tls.authorities import authority_for
    from selvedge.tls.edge_files import write_identity
    from selvedge.tls.models import Purpose
    from selvedge.zones.actions import activate, create_zone

    call_command("migrate", verbosity=0)
    for name, (control, public) in edges.items():
        write_identity(set_edge(name, control, [public], actor=SYSTEM), Path(folder), actor=SYSTEM)
    user = create_user("tenant@example.test", "nobody signs in with it", actor=SYSTEM)
    actor = actor_for(user)
    organization = create_organization("Tenant", owner=user, actor=actor)
    allow_origins(organization, [origins], actor=SYSTEM)
    created = [create_zone(organization, name, actor=actor) for name in zones]
    for zone in created:
        activate(zone, actor=SYSTEM)
    return {
        "token": create_token(user, TokenDraft("Faults", everything()), is_unmetered=True, actor=actor)[1],
        "account": organization.id.hex,
        "zones": {zone.name: zone.id.hex for zone in created},
        "ca": authority_for(Purpose.LOCAL).pem,
    }


if __name__ == "__main__":
    django.setup()
    json.dump(provision(**json.load(sys.stdin)), sys.stdout)
