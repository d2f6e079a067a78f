"""The certificate worker, run by hand against an edge that acknowledges what a test tells it to."""

from datetime import timedelta

import dns.name
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.contract import edge_pb2
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Edge, Holding
from selvedge.tls.models import CertificatePack, ManagedCertificate
from selvedge_workers.certificates import schedule

MOST_STEPS = 100


class Certifier:
    def __init__(self, site):
        self.site = site
        self.edge = set_edge("edge-1", "127.0.0.1:1", ["127.0.0.1"], actor=SYSTEM)
        Edge.objects.update(link_is_up=True, lease_ends_on=timezone.now() + timedelta(hours=1))

    def proxy(self, *names):
        posts = [{"name": name, "type": "A", "content": "127.0.0.1", "proxied": True} for name in names]
        return self.site.member.call("POST", f"{self.site.path}/dns_records/batch", {"posts": posts})["posts"]

    def work(self):
        """Until nothing is due."""
        self.site.publish()
        for _ in range(MOST_STEPS):
            if not (due := schedule.due_zones(10)):
                return self.packs()
            schedule.certify(due[0])
        raise AssertionError("the worker does not come to rest")

    def deploy(self):
        """Works, and has the edge acknowledge the result."""
        self.work()
        held = {"version": self.site.publish().version, "digest": b""}
        Holding.objects.update_or_create(scope_id=self.site.id, edge=self.edge, defaults=held)
        CertificatePack.objects.update(due_on=timezone.now())
        return self.work()

    def renew(self):
        ManagedCertificate.objects.update(renew_on=timezone.now())
        CertificatePack.objects.update(due_on=timezone.now())

    def retry(self):
        self.site.member.call("PATCH", f"{self.site.path}/ssl/certificate_packs/{self.packs()[0]['id']}", {})

    def packs(self):
        return self.site.member.get(f"{self.site.path}/ssl/certificate_packs", status="all", per_page=50)

    def hosts(self):
        return sorted(pack["hosts"] for pack in self.packs())

    def problems(self):
        return [error["message"] for pack in self.packs() for error in pack["validation_errors"]]

    def offered(self):
        """By host, how many certificates the edges would get."""
        return {
            dns.name.from_wire(key, 1)[0].to_text(True): len(edge_pb2.CertifiedName.FromString(value).candidates)
            for key, value in self.site.entries().items()
            if key[0] == edge_pb2.CERTIFIED_NAME
        }
