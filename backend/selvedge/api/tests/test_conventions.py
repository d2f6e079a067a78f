import asyncio
import json

import pytest
from django.core.management import call_command

from selvedge.api.asgi import limit_bodies


def test_a_result_is_compact_json_in_the_envelope_with_the_id_first(owner):
    zone = owner.add_zone("shop.test")
    text = owner.send("GET", "/zones/", query_params={"name": "shop.test"}).content.decode()
    assert text.startswith(f'{{"result":[{{"id":"{zone.removeprefix("/zones/")}","name":"shop.test",')
    assert '"success":true,"errors":[],"messages":[],"result_info":{"page":1,"per_page":20,"count":1,' in text


@pytest.mark.parametrize("path", ["/nothing", "/zones/not-an-id", f"/zones/{'0' * 32}/nothing", ""])
def test_an_unknown_route_is_refused_in_the_envelope(owner, path):
    assert owner.refusal("GET", path, status=404)["code"] == 7003


@pytest.mark.parametrize("method", ["PUT", "OPTIONS", "TRACE", "DISPATCH"])
def test_a_method_that_the_route_lacks_is_refused(owner, method):
    assert owner.refusal(method, "/zones", status=405)["code"] == 7001


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"\xff\xfe{", "not valid JSON"),
        (b'{"name": NaN}', "NaN is not a number"),
        (b'{"name": ' + b"9" * 5000 + b"}", "not valid JSON"),
        (b"[" * 100_000, "nested"),
        (b"[" * 40 + b"]" * 40, "nested"),
        (b'{"name": "a\\u0000.test"}', "NUL"),
        (b'{"name": "a\\ud800.test"}', "surrogate"),
        (b"[]", "Expected a dictionary"),
        (b"null", "No data"),
        (b"", "name: This field is required"),
    ],
    ids=range(11),
)
def test_a_bad_body_is_refused_with_its_cause(owner, body, cause):
    assert cause in owner.refusal("POST", "/zones", body)["message"]


def test_an_oversized_json_body_is_refused(owner):
    assert "8 MiB" in owner.refusal("POST", "/zones", b" " * (9 << 20), status=413)["message"]


def test_an_error_points_at_its_field(owner):
    error = owner.refusal("POST", "/zones", {"name": "shop.test", "account": {"id": "7"}})
    assert error["source"] == {"pointer": "/account/id"}


def test_clients_habits_are_tolerated(owner):
    body = {"name": "shop.test", "account": None, "type": None, "jump_start": True, "id": "read-only"}
    assert owner.call("POST", "/zones/", body, headers={"Accept": "text/html", "api-version": "2025"})["name"]
    assert owner.call("GET", "/zones", {})
    as_form = owner.client.post("/client/v4/zones", '{"name": "curl.test"}', "application/x-www-form-urlencoded")
    assert as_form.json()["result"]["name"] == "curl.test"


def test_pages_cover_a_list_once_and_end_with_an_empty_one(owner):
    for number in range(7):
        owner.add_zone(f"z{number}.test")
    pages = [owner.send("GET", f"/zones?per_page=3&order=status&page={page}").json() for page in (1, 2, 3, 4)]
    assert [page["result_info"]["count"] for page in pages] == [3, 3, 1, 0]
    assert {(page["result_info"]["total_count"], page["result_info"]["total_pages"]) for page in pages} == {(7, 3)}
    assert len({zone["id"] for page in pages for zone in page["result"]}) == 7
    assert owner.send("GET", "/zones?per_page=99999").json()["result_info"]["per_page"] == 5000


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("colour=red", "colour"),
        ("name=a.test&name=b.test", "name"),
        ("page=0", "page"),
        ("page=99999999999999999999", "page"),
        ("per_page=many", "per_page"),
        ("account.id=", "account.id"),
        ("name=%00", "name"),
    ],
)
def test_a_parameter_is_never_ignored(owner, query, named):
    assert named in owner.refusal("GET", f"/zones?{query}")["message"]


def test_a_stale_if_match_changes_nothing(owner):
    zone = owner.add_zone("shop.test")
    condition = {"If-Match": owner.send("GET", zone)["ETag"]}
    owner.call("PATCH", zone, {"paused": True}, headers=condition)
    owner.refusal("PATCH", zone, {"paused": False}, headers=condition, status=412)
    owner.refusal("DELETE", zone, headers=condition, status=412)
    assert owner.get(zone)["paused"] is True


def test_a_foreign_host_is_refused(owner):
    assert "elsewhere.test" in owner.refusal("GET", "/zones", headers={"Host": "elsewhere.test"})["message"]


def test_the_openapi_document_is_valid(tmp_path):
    document = tmp_path / "openapi.json"
    call_command("spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", f"--file={document}")
    assert json.loads(document.read_text())["paths"]["/zones"]["get"]["x-permission"] == "zone:read"


@pytest.mark.parametrize("headers", [[(b"content-length", b"3000000")], []], ids=["announced", "chunked"])
def test_a_body_over_the_limit_is_refused_before_it_is_all_read(headers):
    sent, chunks = [], []

    async def receive():
        chunks.append(bytes(600_000))
        return {"type": "http.request", "body": chunks[-1], "more_body": True}

    async def send(event):
        sent.append(event)

    async def read_everything(scope, receive, send):
        while (await receive())["type"] == "http.request":
            pass

    asyncio.run(limit_bodies(read_everything, 1 << 20)({"headers": headers}, receive, send))
    assert sent[0]["status"] == 413
    assert len(chunks) <= 2
