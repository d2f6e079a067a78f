from selvedge.changes.actors import SYSTEM
from selvedge.spectrum.actions import allot


def give_ports(member, first=2000, last=2099):
    return allot(member.organization, {"first_port": first, "last_port": last}, actor=SYSTEM)


def application(protocol="tcp/2000", *, name="ssh", **fields):
    origin = {} if "origin_dns" in fields else {"origin_direct": [f"{protocol[:3]}://192.0.2.1:22"]}
    return {"protocol": protocol, "dns": {"type": "CNAME", "name": name}, **origin, **fields}
