"""What a furnished stack shows, without what time alone changes. It is kept as JSON, and asked again years later."""

import hashlib
import http.client
import ssl
from contextlib import closing

import dns.message
import dns.query
import dns.rcode
import dns.rdatatype

from tests.support.waiting import PATIENCE_SECONDS

QUESTIONS = (
    *(f"shop.test {kind}" for kind in ("A", "NS", "MX", "TXT", "CAA")),
    *(f"{name}.shop.test A" for name in ("mail", "one.any", "balanced", "below.child", "soon")),
    *("mail.shop.test AAAA", "_sip._tcp.shop.test SRV", "www.unproved.example.com A"),
)
PATHS = ("/admin", "/back-door", "/seeecret", "/sign-in", "/sale", "/old/shoes", "/blog", "/banned-everywhere")
ATTACK = "/?q=%3Cscript%3Ealert(1)%3C/script%3E"
OF_THE_ZONE = (
    *("dns_records", "settings", "rulesets", "pagerules", "firewall/access_rules/rules", "custom_pages", "apps"),
    *("load_balancers", "spectrum/apps", "custom_certificates", "client_certificates"),
)
OF_THE_ORGANIZATION = (
    *("members?status=accepted", "roles", "rules/lists", "rulesets", "load_balancers/pools", "load_balancers/monitors"),
    *("alerting/v3/policies", "alerting/v3/destinations/webhooks"),
)
OF_THE_PLATFORM = ("packets/block_list", "packets/signatures", "rulesets")
NEWEST = ("edge_groups", "off_switches", "zones?suspended=true", "rollouts")
# Health, the clock, or a later release's own data decide these.
FLEETING = {
    *("status", "healthy", "health", "hits", "last_success", "last_failure", "expires_on", "invitation", "edges"),
    *("modified_on", "last_updated", "version", "permissions", "permission_keys", "description", "receipt", "problems"),
}


def served(edge):
    return {
        **{question: _answer(edge, *question.split()) for question in QUESTIONS},
        **{path: _response(edge, path) for path in (*PATHS, ATTACK)},
        "certificate": _fingerprint(edge, "own.shop.test"),
    }


def routes(stack, zone, *, has_newest):
    return [
        *(f"{zone}/{name}" for name in OF_THE_ZONE),
        *(f"/accounts/{stack.account}/{name}" for name in OF_THE_ORGANIZATION),
        *(f"/operator/{name}" for name in (*OF_THE_PLATFORM, *(NEWEST if has_newest else ()))),
    ]


def listed(stack, paths):
    found = {path: _lasting(stack.api("GET", path)) for path in paths}
    assert all(found.values()), [path for path in paths if not found[path]]
    return found


def lost(then, now, where=""):
    """Where `now` lacks something of `then`. A later release may add fields and rows."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [place for key in then for place in lost(then[key], now.get(key, "nothing"), f"{where} {key}")]
    if isinstance(then, list) and isinstance(now, list):
        return [f"{where}: {item}" for item in then if all(lost(item, other) for other in now)]
    return [] if then == now else [f"{where}: {then!r} is now {now!r}"]


def _lasting(value):
    if isinstance(value, dict):
        return {key: _lasting(each) for key, each in value.items() if key not in FLEETING}
    return [_lasting(each) for each in value] if isinstance(value, list) else value


def _answer(edge, name, kind):
    query = dns.message.make_query(name, kind, want_dnssec=True)
    reply = dns.query.tcp(query, "127.0.0.1", PATIENCE_SECONDS, edge.dns_port)
    renewed = (dns.rdatatype.RRSIG, dns.rdatatype.SOA, dns.rdatatype.NSEC3)
    records = (
        rrset.rdtype.name if rrset.rdtype in renewed else f"{rrset.name} {rrset.rdtype.name} {rdata}"
        for rrset in (*reply.answer, *reply.authority)
        for rdata in rrset
    )
    return [dns.rcode.to_text(reply.rcode()), *sorted(set(records))]


def _response(edge, path):
    with closing(http.client.HTTPConnection("127.0.0.1", edge.http_port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("GET", path, headers={"Host": "www.shop.test"})
        response = connection.getresponse()
        has_own_page = b"No entry to the shop" in response.read()
        return {"status": response.status, "location": response.getheader("Location"), "has_own_page": has_own_page}


def _fingerprint(edge, host):
    """Unverified, since it will have expired. The handshake still shows that its key was opened."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with edge.connect(host, context) as connection:
        return hashlib.sha256(connection.getpeercert(binary_form=True)).hexdigest()
