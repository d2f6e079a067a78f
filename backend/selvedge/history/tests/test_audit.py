import csv
import io
import json
import random
from uuid import UUID

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext

from selvedge.changes.actors import SYSTEM, Actor, Via
from selvedge.changes.recording import changing
from selvedge.history.audit import log
from selvedge.history.audit.spreadsheet import as_cell
from selvedge.zones.models import Zone
from tests.support.api import Api, policy
from tests.support.conformance import IS_THOROUGH

RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}
ALWAYS = {"since": "2000-01-01", "before": "2999-01-01"}
EVERY_ZONE = {"com.cloudflare.api.account.zone.*": "*"}


def lines(caller, account, **query):
    return caller.get(f"{account}/audit_logs", **query)


def descriptions(caller, account, **query):
    return [line["action"]["description"] for line in lines(caller, account, **query)]


def events(owner, **query):
    return owner.get(f"{owner.account}/logs/audit", **ALWAYS, **query)


def exported(caller, path, **query):
    response = caller.send("GET", path, query_params={"export": "true", **query})
    assert response["Content-Type"] == "text/csv; charset=utf-8"
    return b"".join(response.streaming_content).decode()


def add_records(owner, zone, count, prefix="h"):
    posts = [RECORD | {"name": f"{prefix}{number}"} for number in range(count)]
    owner.call("POST", f"{zone}/dns_records/batch", {"posts": posts})


def test_a_line_tells_who_changed_what_with_which_token_from_where(owner):
    zone = owner.add_zone("shop.test")
    record = owner.call("POST", f"{zone}/dns_records", RECORD)
    path = f"{zone}/dns_records/{record['id']}"
    owner.call("PATCH", path, {"content": "192.0.2.2"}, headers={"User-Agent": "ddclient"})
    line = lines(owner, owner.account)[0]
    assert line["action"] == {"type": "update", "result": True, "description": "Changed the A record www.shop.test"}
    actor = line["actor"]
    assert (actor["email"], actor["ip"], actor["token_name"]) == ("owner@example.test", "127.0.0.1", "everything")
    assert (line["resource"], line["interface"]) == ({"id": record["id"], "type": "dns_record"}, "API")
    unchanged = {"name": "www.shop.test", "type": "A", "ttl": 1, "proxied": False, "settings": {}, "comment": ""}
    assert json.loads(line["oldValue"]) == line["oldValueJson"] == unchanged | {"tags": [], "content": "192.0.2.1"}
    assert line["newValueJson"] == line["oldValueJson"] | {"content": "192.0.2.2"}

    event = events(owner)[0]
    assert (event["id"], event["zone"]["name"], event["account"]["name"]) == (line["id"], "shop.test", "Owner")
    assert (event["actor"]["context"], event["resource"]["request"]) == ("api_token", {"content": "192.0.2.2"})
    assert event["raw"] == {"method": "PATCH", "uri": f"/client/v4{path}", "status_code": 200, "user_agent": "ddclient"}


def test_roles_and_zones_are_named(owner):
    zone_id = owner.add_zone("shop.test").removeprefix("/zones/")
    owner.invite("guest@example.test", "Analytics", {"id": owner.role("DNS"), "zones": [zone_id]}, send_mail=False)
    assert sorted(lines(owner, owner.account)[0]["newValueJson"]["roles"]) == ["Analytics", "DNS on shop.test"]
    owner.token(policy(["DNS Read"], {f"com.cloudflare.api.account.zone.{zone_id}": "*"}))
    assert owner.get("/user/audit_logs")[0]["newValueJson"]["policies"] == ["allow DNS Read on shop.test"]


@pytest.mark.parametrize("direction", ["asc", "desc"])
@pytest.mark.parametrize("query", [{}, {"action_type": "create"}])
def test_pages_and_cursors_give_every_line_once_in_order(owner, direction, query, monkeypatch):
    zone, chance = owner.add_zone("shop.test"), random.Random(3)
    for turn in range(8):
        add_records(owner, zone, chance.choice([1, 1, 3, 12]), prefix=f"t{turn}-")
        record = owner.get(f"{zone}/dns_records")[0]
        mixed = {"deletes": [{"id": record["id"]}], "posts": [RECORD | {"name": f"m{turn}"}]}
        owner.call("POST", f"{zone}/dns_records/batch", mixed)
    dotted = {"direction": direction, **{key.replace("_", "."): value for key, value in query.items()}}
    whole = lines(owner, owner.account, per_page=1000, **dotted)
    ids, times = [line["id"] for line in whole], [line["when"] for line in whole]
    assert len(set(ids)) == len(ids) > 30
    assert times == sorted(times, reverse=direction == "desc")
    for size in (2, 5, 13) if IS_THOROUGH else (7,):
        pages = [lines(owner, owner.account, per_page=size, page=n + 1, **dotted) for n in range(len(ids) // size + 2)]
        assert [line["id"] for page in pages for line in page] == ids
        followed, cursor = [], {}
        while cursor is not None:
            parameters = {**ALWAYS, **query, **cursor, "limit": size, "direction": direction}
            body = owner.send("GET", f"{owner.account}/logs/audit", query_params=parameters).json()
            followed += [event["id"] for event in body["result"]]
            cursor = {"cursor": body["result_info"]["cursors"]["after"]} if "cursors" in body["result_info"] else None
        assert followed == ids
    monkeypatch.setattr(log, "_BATCH", 4)
    rows = csv.DictReader(io.StringIO(exported(owner, f"{owner.account}/audit_logs", **dotted)[1:]))
    assert [row["id"].lstrip("'") for row in rows] == ids


def test_each_filter_narrows_the_log(owner):
    shop = owner.add_zone("shop.test")
    add_records(owner, shop, 3)
    zone = Zone.objects.get(id=UUID(owner.add_zone("bücher.test").removeprefix("/zones/")))
    visitor = Actor(email="visitor@example.test", via=Via.DASHBOARD, ip="2001:db8::7", request_line="PUT /x")
    with changing(zone, actor=visitor) as change:
        change.happened("knock", zone, "Knocked")
        change.succeeded = False
    whole = lines(owner, owner.account)
    for query in (
        {"id": whole[0]["id"]},
        {"action.type": "knock"},
        {"action.result": "failure"},
        {"actor.email": "Visitor@example.test"},
        {"actor.ip": "2001:db8::/32"},
        {"since": whole[0]["when"]},
    ):
        assert descriptions(owner, owner.account, **query) == ["Knocked"], query
    assert descriptions(owner, owner.account, id=whole[4]["id"]) == ["Added the A record h1.shop.test"]
    assert lines(owner, owner.account, id="f" * 32) == []
    assert lines(owner, owner.account, before=whole[0]["when"]) == whole[1:]
    assert lines(owner, owner.account, **{"zone.name": "Bücher.test"}) == whole[:3]
    assert lines(owner, owner.account, **{"resource.type": "dns_record"}) == whole[3:6]

    ids = [line["id"] for line in whole]
    for name, value in {
        "id": ids[0],
        "action_result": "failure",
        "action_type": "knock",
        "actor_email": "visitor@example.test",
        "actor_ip_address": "2001:db8::7",
        "raw_method": "put",
        "raw_uri": "/x",
    }.items():
        assert [event["id"] for event in events(owner, **{name: value})] == ids[:1], name
        assert [event["id"] for event in events(owner, **{f"{name}.not": value})] == ids[1:], name
    assert [event["id"] for event in events(owner, zone_name=["shop.test", "bücher.test"])] == ids[:8]
    assert [event["id"] for event in events(owner, resource_product="dns", actor_context="api_token")] == ids[3:6]
    assert [event["id"] for event in events(owner, **{"zone_id.not": zone.id.hex})] == ids[3:]
    assert {event["resource"]["scope"] for event in events(owner, resource_scope="user")} == {"user"}


@pytest.mark.parametrize(
    "query", [{}, ALWAYS | {"cursor": "1-2"}, ALWAYS | {"cursor": f"{'f' * 40}-0-0"}, ALWAYS | {"raw_cf_ray_id": "x"}]
)
def test_a_query_that_cannot_be_honoured_is_refused(owner, query):
    owner.refusal("GET", f"{owner.account}/logs/audit", query_params=query)


def test_a_role_limited_to_zones_sees_only_their_lines(owner, stranger):
    shop = owner.add_zone("shop.test").removeprefix("/zones/")
    owner.add_zone("blog.test")
    member = owner.admit(stranger, "DNS")
    stranger.refusal("GET", f"{owner.account}/audit_logs", status=403)
    owner.call("PUT", member, {"roles": [{"id": owner.role("Audit Logs Viewer"), "zones": [shop]}]})
    assert [line["metadata"]["zone_name"] for line in lines(stranger, owner.account)] == ["shop.test"] * 2
    assert len(exported(stranger, f"{owner.account}/audit_logs").splitlines()) == 3
    stranger.token(policy(["DNS Read"], EVERY_ZONE)).refusal("GET", f"{owner.account}/audit_logs", status=403)


def test_an_organization_sees_what_members_do_to_their_own_user_without_the_private_parts(owner, stranger):
    stranger.call("PATCH", "/user", {"first_name": "Before joining"})
    owner.admit(stranger, "DNS")
    theirs = stranger.add_zone("private.test").removeprefix("/zones/")
    stranger.call("PATCH", "/user", {"last_name": "Weaver", "telephone": "555-0199"})
    stranger.token(policy(["DNS Read"], {f"com.cloudflare.api.account.zone.{theirs}": "*"}))
    personal = [line for line in lines(owner, owner.account) if line["metadata"]["user_email"] == stranger.user.email]
    assert [line["resource"]["type"] for line in personal] == ["api_token", "user"]
    assert personal[1]["newValueJson"]["last_name"] == "Weaver"
    everything = str([lines(owner, owner.account), events(owner), exported(owner, f"{owner.account}/audit_logs")])
    assert [text for text in ("555-0199", theirs, "private.test", "DNS Read") if text in everything] == []
    assert not any(line["metadata"]["user_email"] for line in lines(owner, owner.account, hide_user_logs="true"))
    assert stranger.get("/user/audit_logs")[1]["newValueJson"]["telephone"] == "555-0199"


def test_a_token_that_may_not_read_tokens_does_not_find_them_in_its_users_log(owner):
    holder = owner.token(policy(["User Details Read"], {"com.cloudflare.api.user.*": "*"}))
    assert [line["resource"]["type"] for line in holder.get("/user/audit_logs")] == ["user"]


def test_a_page_of_a_hundred_lines_takes_as_many_queries_as_a_page_of_one(owner):
    add_records(owner, owner.add_zone("shop.test"), 200)
    counts = []
    for size in (1, 100):
        with CaptureQueriesContext(connection) as queries:
            assert len(lines(owner, owner.account, per_page=size, page=2)) == size
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_export_is_utf8_with_a_mark_and_holds_no_formula(owner):
    zone = owner.add_zone("shop.test")
    token = {"name": "=HYPERLINK(1)", "policies": [policy(["DNS Write"], EVERY_ZONE)]}
    holder = Api.with_token(owner.call("POST", "/user/tokens", token)["value"])
    holder.call("POST", f"{zone}/dns_records", RECORD | {"comment": 'größe, "x"'}, headers={"User-Agent": "@SUM(1)"})
    text = exported(owner, f"{owner.account}/audit_logs")
    assert text.startswith('\ufeff"id","time"')
    row = next(csv.DictReader(io.StringIO(text[1:])))
    assert (row["token"], row["user_agent"], row["address"]) == ("'=HYPERLINK(1)", "'@SUM(1)", "127.0.0.1")
    assert json.loads(row["after"])["comment"] == 'größe, "x"'


@pytest.mark.parametrize(
    "text", ["+1", "-1", "\t=1", " =1", "\uff1d1", "007", "1" * 32, "12e" + "3" * 29, "1/2", "TRUE", "192.168.100.200"]
)
def test_a_cell_that_a_spreadsheet_would_convert_is_marked_as_text(text):
    assert as_cell(text).startswith("'")


def test_a_formula_cannot_hide_behind_another_locales_separator():
    assert as_cell("a;=1+1\n@x") == "a;'=1+1\n'@x"
    assert as_cell("2026-01-01T05:20:00.123450Z") == "2026-01-01T05:20:00.123450Z"


@pytest.mark.parametrize(("table", "column"), [("changes_change", "summary"), ("changes_edit", "action")])
def test_the_database_refuses_to_rewrite_the_log(owner, table, column):
    with changing(owner.user, actor=SYSTEM) as change:
        change.happened("knock", owner.user, "Knocked")
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        # The test database has this one switched off, so that Django can empty it.
        cursor.execute(f"ALTER TABLE {table} ENABLE TRIGGER never_emptied")
        for statement in (f"UPDATE {table} SET {column} = ''", f"DELETE FROM {table}", f"TRUNCATE {table} CASCADE"):
            with pytest.raises(DatabaseError, match=f"{table} is append-only"), transaction.atomic():
                cursor.execute(statement)


def test_the_operator_can_export_a_deleted_organizations_log(owner, stranger):
    owner.add_zone("shop.test")
    stranger.add_zone("far.test")
    owner.call("DELETE", owner.account)
    call_command("export_audit_log", owner.organization.id.hex, stdout=(output := io.StringIO()))
    described = [row["description"] for row in csv.DictReader(io.StringIO(output.getvalue()[1:]))]
    assert (described[0], described[-1]) == ("Added the organization Owner", "Deleted the organization Owner")
    assert "Deleted the zone shop.test" in described
    assert "far.test" not in output.getvalue()
    with pytest.raises(CommandError, match="never been"):
        call_command("export_audit_log", "f" * 32)
