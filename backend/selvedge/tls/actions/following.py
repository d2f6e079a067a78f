from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.tls.actions.origin_pulls import renew_pull_certificate
from selvedge.tls.authorities import authority_for
from selvedge.tls.models import Purpose
from selvedge.tls.settings import CLIENT_CERTIFICATE_HOSTS
from selvedge.tls.topics import POLICY
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting


def follow_settings(zone: Zone, actor: Actor) -> None:
    """Provides what the settings need from the authorities of the zone's present organization."""
    with changing(zone, actor=actor) as change:
        renew_pull_certificate(zone, actor=actor)
        if read_setting(zone, CLIENT_CERTIFICATE_HOSTS)["hostnames"]:
            authority_for(Purpose.CLIENTS, zone.organization_id)
            change.touch(POLICY)
