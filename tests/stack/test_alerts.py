"""A plain proxied record's origin goes down, and the news travels from the edges' counts to a mailbox and a webhook."""

import json
import socket

from selvedge.alerts.catalog import AlertType
from selvedge.alerts.tests.support import policy_body
from tests.support.waiting import wait_for
from tests.support.web import serving


def test_an_origin_that_refuses_connections_is_reported_by_mail_and_by_webhook(stack):
    zone, alerting, posted = stack.add_zone(), f"/accounts/{stack.account}/alerting/v3", []

    def receive(request):
        posted.append(json.loads(request.body))
        return 200, {}, b""

    with serving(receive) as port, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        stack.add_record(zone, "www", "127.0.0.1", proxied=True, settings={"origin_port": deaf.getsockname()[1]})
        webhooks, email = f"{alerting}/destinations/webhooks", stack.info["email"]
        webhook = stack.api("POST", webhooks, {"name": "Pager", "url": f"http://127.0.0.1:{port}/"})
        body = policy_body(AlertType.ORIGIN_UNREACHABLE, emails=[email], webhooks=[webhook])
        policy = stack.api("POST", f"{alerting}/policies", {**body, "filters": {"zones": [zone["id"]]}})
        try:
            assert {stack.edges[0].fetch(f"www.{zone['name']}")[0] for _ in range(5)} == {521}
            [alert] = wait_for(lambda: posted, "the webhook's alert", pause=0.2)
            assert (alert["alert_event"], alert["policy_id"]) == ("ALERT_STATE_EVENT_START", policy["id"])
            assert alert["data"] == {"zone_id": zone["id"], "zone_name": zone["name"], "failures": 5, "requests": 5}
            assert alert["url"] in stack.mail_to(email, f"An origin of {zone['name']} is unreachable")
        finally:
            for path in (f"{alerting}/policies/{policy['id']}", f"{webhooks}/{webhook['id']}", f"/zones/{zone['id']}"):
                stack.api("DELETE", path)
