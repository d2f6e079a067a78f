"""Each adds one through the API, and returns it with its `path`."""


def alerting(member):
    return f"{member.account}/alerting/v3"


def _add(caller, path, body):
    added = caller.call("POST", path, body)
    return {**added, "path": f"{path}/{added['id']}"}


def add_webhook(member, url="http://127.0.0.1:9/hook", **fields):
    return _add(member, f"{alerting(member)}/destinations/webhooks", {"name": "Pager", "url": url, **fields})


def policy_body(alert_type, *, emails=(), webhooks=(), **fields):
    mechanisms = {"email": [{"id": each} for each in emails], "webhooks": [{"id": each["id"]} for each in webhooks]}
    return {"name": "Watch", "alert_type": alert_type, "mechanisms": mechanisms, **fields}


def subscribe(member, alert_type, **options):
    """Without destinations, it mails the member."""
    if not options.keys() & {"emails", "webhooks"}:
        options["emails"] = [member.user.email]
    return _add(member, f"{alerting(member)}/policies", policy_body(alert_type, **options))
