from django.conf import settings

from selvedge.changes.actors import Actor
from selvedge.dns.actions import Batch, edit_records
from selvedge.dns.drafts import RecordFields
from selvedge.dns.models import DnsRecord
from selvedge.organizations.models import Organization
from selvedge.tls.settings import UNIVERSAL_SSL
from selvedge.zones.actions import create_zone
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting
from selvedge_deploy.demo import HOST, ZONE

# These are only ever answered, never connected to. Their addresses are reserved for documentation.
PLAIN_RECORDS: list[RecordFields] = [
    {"name": "@", "type": "MX", "content": f"mail.{ZONE}", "priority": 10},
    {"name": "@", "type": "MX", "content": f"backup-mail.{ZONE}", "priority": 20},
    {"name": "@", "type": "TXT", "content": "v=spf1 mx -all", "comment": "Only the mail servers send for this domain"},
    {"name": "@", "type": "CAA", "content": '0 issue "letsencrypt.org"'},
    {"name": "mail", "type": "A", "content": "198.51.100.25", "ttl": 3600},
    {"name": "mail", "type": "AAAA", "content": "2001:db8:25::1", "ttl": 3600},
    {"name": "backup-mail", "type": "A", "content": "203.0.113.25", "ttl": 3600},
    {"name": "autoconfig", "type": "CNAME", "content": f"mail.{ZONE}"},
    {"name": "_dmarc", "type": "TXT", "content": f"v=DMARC1; p=quarantine; rua=mailto:postmaster@{ZONE}"},
    {"name": "_imaps._tcp", "type": "SRV", "data": {"priority": 0, "weight": 1, "port": 993, "target": f"mail.{ZONE}"}},
    {"name": "vpn", "type": "A", "content": "203.0.113.10", "ttl": 120, "comment": "The office's line"},
]


def create(organization: Organization, origin_port: int, *, actor: Actor) -> None:
    site: RecordFields = {
        "type": "A",
        "content": "127.0.0.1",
        "proxied": True,
        "settings": {"origin_port": origin_port},
    }
    records: list[RecordFields] = [
        {**site, "name": "@"},
        {**site, "name": "www", "comment": "The demo site"},
        *PLAIN_RECORDS,
    ]
    edit_records(create_zone(organization, ZONE, actor=actor), Batch(posts=records), actor=actor)


def move_origin(old_port: int, new_port: int, *, actor: Actor) -> None:
    moved: RecordFields = {"settings": {"origin_port": new_port}}
    for record in DnsRecord.objects.filter(zone__name=ZONE, proxied=True, settings__origin_port=old_port):
        edit_records(record.zone, Batch(patches=[(record.id, moved)]), actor=actor)


def exists() -> bool:
    return Zone.objects.filter(name=ZONE).exists()


def is_served() -> bool:
    return DnsRecord.objects.filter(zone__name=ZONE, name=HOST, proxied=True).exists()


def expects_a_local_certificate() -> bool:
    zone = Zone.objects.filter(name=ZONE, is_served=True, paused=False).first()
    return bool(zone and not settings.ACME_DIRECTORY and read_setting(zone, UNIVERSAL_SSL))
