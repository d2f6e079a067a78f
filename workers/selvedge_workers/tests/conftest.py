from ipaddress import ip_address
from uuid import UUID

import dns.rdata
import pytest

from selvedge.contract import edge_pb2
from selvedge.fleet.models import Entry, Publication
from selvedge.zones.models import Zone
from selvedge_workers import tasks
from selvedge_workers.compile.entries import name_key
from selvedge_workers.publishing import publish
from tests.support.resolver import Resolver


class Site:
    """A zone, edited through the API and read as the edges would get it."""

    def __init__(self, member, name):
        self.member, self.name = member, name
        self.path = member.add_zone(name)
        self.id = UUID(self.path.removeprefix("/zones/"))

    def add(self, name, rtype, content, **fields):
        record = {"name": name, "type": rtype, "content": content, **fields}
        return f"{self.path}/dns_records/{self.member.call('POST', f'{self.path}/dns_records', record)['id']}"

    def checked(self):
        """The zone, after a check of its proof."""
        Zone.objects.filter(id=self.id).update(checked_on=None)
        self.member.call("PUT", f"{self.path}/activation_check")
        tasks.check_zone(self.id.hex)
        return self.member.get(self.path)

    def publish(self):
        publish(self.id, quick=False)
        return Publication.objects.get(scope_id=self.id)

    def entries(self):
        self.publish()
        return dict(Entry.objects.filter(scope_id=self.id, value__isnull=False).values_list("key", "value"))

    def entry(self, label):
        value = self.entries().get(name_key(self.name if label == "@" else f"{label}.{self.name}"))
        return None if value is None else edge_pb2.Name.FromString(value)

    def served(self, label):
        return [
            f"{found.ttl} {rdata.rdtype.name} {rdata}"
            for found in self.entry(label).sets
            for rdata in (dns.rdata.from_wire("IN", found.type, wire, 0, len(wire)) for wire in found.rdata)
        ]

    def origins(self, label):
        return [(found.hostname or str(ip_address(found.address)), found.port) for found in self.entry(label).origins]


@pytest.fixture
def site_of(transactional_db):
    return Site


@pytest.fixture
def site(site_of, owner):
    return site_of(owner, "shop.test")


@pytest.fixture
def resolver(settings):
    with Resolver() as running:
        host, _, port = running.address.rpartition(":")
        settings.RESOLVER = (host, int(port))
        yield running
