"""An authorized read, by a member of one organization and by a member of 100 with 10,000 zones."""

import http.client
import os
import time
from contextlib import closing
from urllib.parse import urlsplit

import django
from django.db import connection, transaction

from tests.bench.control_plane import percentile, three_edges

ORGANIZATIONS, ZONES_EACH = 100, 100
WARM_UP, SAMPLES = 30, 300


def join_organizations(stack):
    """The zones are only rows, since a read does not care whether they are served."""
    from selvedge.accounts.models import User
    from selvedge.changes.actors import SYSTEM
    from selvedge.organizations.actions import create_organization
    from selvedge.zones.models import Zone

    user = User.objects.get(email=stack.info["email"])
    with transaction.atomic():
        for number in range(ORGANIZATIONS):
            organization = create_organization(f"Organization {number}", owner=user, actor=SYSTEM)
            names = (f"site{number}-{index}.test" for index in range(ZONES_EACH))
            Zone.objects.bulk_create(Zone(organization=organization, name=name, check_due_on=None) for name in names)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # as autovacuum would within a minute
    stack.wait_until_whole()


def time_reads(stack, token, path):
    api, times = urlsplit(stack.info["api"]), []
    with closing(http.client.HTTPConnection(api.netloc)) as client:
        for _ in range(WARM_UP + SAMPLES):
            start = time.perf_counter()
            client.request("GET", api.path + path, headers={"Authorization": f"Bearer {token}"})
            response = client.getresponse()
            body = response.read()
            times.append(time.perf_counter() - start)
            assert response.status == 200, body
    return [1000 * percentile(times[WARM_UP:], share) for share in (0.5, 0.99)]


def measure(stack, who, zone):
    """With a token that, unlike the stack's own, is counted by the rate limiter."""
    from selvedge.accounts.policies import everything

    routes = {
        "a zone": f"/zones/{zone['id']}",
        "its 20 records": f"/zones/{zone['id']}/dns_records",
        "a zone by name": f"/zones?name={zone['name']}",
        "a page of zones": "/zones",
    }
    token = stack.api("POST", "/user/tokens", {"name": "bench", "policies": everything()})["value"]
    for what, path in routes.items():
        p50, p99 = time_reads(stack, token, path)
        print(f"{who:<34} {what:<16} {p50:>7.1f} {p99:>7.1f}", flush=True)


def main():
    with three_edges() as stack:
        os.environ.update(stack.environment)
        django.setup()
        zone = stack.add_zone()
        posts = [{"name": f"h{number}", "type": "A", "content": "198.51.100.1"} for number in range(20)]
        stack.call("POST", f"/zones/{zone['id']}/dns_records/batch", {"posts": posts})
        print("An authorized read (goal: p50 under 15 ms)")
        print(f"{'member of':<34} {'reading':<16} {'p50 ms':>7} {'p99 ms':>7}")
        measure(stack, "1 organization", zone)
        join_organizations(stack)
        measure(stack, f"{ORGANIZATIONS + 1} organizations, {ORGANIZATIONS * ZONES_EACH:,} zones", zone)


if __name__ == "__main__":
    main()
