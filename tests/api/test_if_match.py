"""Every object that can be read and written at one path has an ETag, and every write to it heeds a stale one."""

import re

from django.db import transaction

from selvedge.accounts.models import Factor, User
from selvedge.changes.models import Change
from selvedge.rules.tests.rulesets import CUSTOM, put_rules
from tests.api.routes import operations
from tests.api.test_every_list import add_one_of_each
from tests.support.conformance import IS_THOROUGH

WRITES = ("PUT", "PATCH", "DELETE")
# Signing out must always work.
EXEMPT = ("/session",)
# What no list names.
KNOWN = {"phase": CUSTOM, "setting": "http3", "number": "1"}


def paths(pattern, caller, ids):
    """Each parameter takes the ids in the list above it."""
    if not (found := re.search(r"/<\w+:(\w+)>", pattern)):
        yield pattern
        return
    above, below = pattern[: found.start()], pattern[found.end() :]
    if found[1] in ids:
        values = [ids[found[1]]]
    else:
        rows = caller.send("GET", above).json()["result"] or ()
        values = [row["id"] for row in rows if row.get("kind") != "managed"][-1:]
    for value in values:
        yield from paths(f"{above}/{value}{below}", caller, ids)


def attempt(caller, method, path, body, tag):
    with transaction.atomic():
        before = Change.objects.count()
        response = caller.send(method, path, body, headers={"If-Match": tag})
        changed = Change.objects.count() > before
        transaction.set_rollback(True)
    return response, changed


def readings(everything):
    """Routes that share their code, as the settings do, are tried once unless there is time for all."""
    found = [each for each in everything if each.method == "GET"]
    return found if IS_THOROUGH else {(each.view.__module__, each.view.__name__): each for each in found[::-1]}.values()


def faults(owner, ids):
    everything, browser = operations(), owner.browser()
    for reading in readings(everything):
        writes = [each.method for each in everything if each.pattern == reading.pattern and each.method in WRITES]
        if not writes or reading.pattern in EXEMPT:
            continue
        if not (path := next(paths(reading.pattern, browser, ids), None)):
            yield f"{reading}: there is none to try"
            continue
        read = browser.send("GET", path)
        result = read.json()["result"]
        if isinstance(result, list):
            continue
        if "ETag" not in read:
            yield f"{reading}: {read.status_code} without an ETag"
            continue
        for method in writes:
            stale, changed = attempt(browser, method, path, result, '"stale"')
            if changed or stale.status_code != 412:
                yield f"{method} {reading.pattern}: {stale.status_code} to a stale tag {stale.content[:150]}"
            if method != writes[0] and not IS_THOROUGH:
                continue
            if attempt(browser, method, path, result, read["ETag"])[0].status_code == 412:
                yield f"{method} {reading.pattern}: 412 to the present tag"


def test_no_write_overwrites_what_its_author_has_not_seen(owner, member):
    User.objects.update(is_operator=True, strongest_factor=Factor.SECURITY_KEY)
    zone = owner.add_zone("shop.test")
    add_one_of_each(owner, member, zone, 0)
    for holder in (owner.account, "/operator"):
        put_rules(owner, holder)
    draft = owner.browser().call("POST", f"{zone}/drafts")["id"]
    ids = {
        "account_id": owner.organization.id.hex,
        "zone_id": zone.removeprefix("/zones/"),
        "proposal_id": draft,
        **KNOWN,
    }
    assert "\n".join(faults(owner, ids)) == ""
