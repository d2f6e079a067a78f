from uuid import UUID

import pytest

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.history.actions import undo
from selvedge.marketplace import limits
from selvedge.marketplace.models import App, AppFile, AppVersion
from selvedge.marketplace.packages.tests.samples import SVG, files
from selvedge.marketplace.tests.publishing import install, make_public, new_operator, own_version, send_package, upload
from tests.support.api import policy

WITH_ICON = files(listing={"icon": "icon.svg"}) | {"icon.svg": SVG.format(""), "README.md": "unused"}


def error_of(response):
    assert response.status_code == 400, response.content
    return response.json()["errors"][0]


def names(caller, **query):
    return [app["name"] for app in caller.get("/apps", **query)]


def test_an_upload_is_private_and_keeps_only_what_it_uses(owner, stranger):
    app = upload(owner, WITH_ICON, summary="Says hello")
    version = f"/apps/{app['id']}/versions/{app['version_id']}"
    assert (app["public"], app["status"], app["publisher"]) == (
        False,
        "private",
        {"name": "Owner", "first_party": False},
    )
    assert set(AppFile.objects.values_list("path", flat=True)) == {"icon.svg", "source/app.js"}
    assert [(each["name"], each["kind"], each["default"]) for each in owner.get(version)["options"]] == [
        ("text", "text", "Hi")
    ]
    assert (names(owner), names(stranger), names(stranger, **{"account.id": owner.organization.id.hex})) == (
        ["Greeter"],
        [],
        [],
    )
    for path in (
        f"/apps/{app['id']}",
        version,
        app["icon_url"].removeprefix("/client/v4"),
        f"{stranger.account}/apps/{app['id']}",
    ):
        stranger.refusal("GET", path, status=404)


def test_a_private_app_shows_to_whoever_may_read_apps_in_its_organization(owner, stranger):
    upload(owner)
    zone_id = owner.add_zone("shop.test").removeprefix("/zones/")
    on_zone = {f"com.cloudflare.api.account.zone.{zone_id}": "*"}
    assert names(owner.token(policy(["Apps Read"], on_zone))) == ["Greeter"]
    assert names(owner.token(policy(["DNS Read"], on_zone))) == []
    owner.admit(stranger, "Apps")
    assert names(stranger) == ["Greeter"]
    assert names(stranger, **{"account.id": stranger.organization.id.hex}) == []
    assert send_package(stranger, account=owner.account, version="2").status_code == 403


def test_an_image_is_served_where_it_can_run_nothing_and_a_script_is_not_served(owner):
    url = upload(owner, WITH_ICON)["icon_url"]
    image = owner.browser().client.get(url, headers={"Host": "localhost", "Accept": "image/*"})
    assert (image.content.decode(), image["Content-Type"]) == (SVG.format(""), "image/svg+xml")
    assert image["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    assert (image["Content-Disposition"], image["X-Content-Type-Options"]) == ("attachment", "nosniff")
    assert owner.client.get(url[:-32] + AppFile.objects.get(path="source/app.js").id.hex).status_code == 404


def test_the_same_name_is_the_same_app_and_a_number_is_used_once(owner, stranger):
    first = upload(owner, version="1.9")
    assert error_of(send_package(owner, files("forged"), version="1.9"))["source"] == {"pointer": "/version"}
    for number in ("1.10", "1.10-beta", "1.2"):
        assert upload(owner, name="GREETER", version=number)["version"] == number
    app = owner.get(f"/apps/{first['id']}")
    assert (app["version"], [each["version"] for each in app["versions"]]) == (
        "1.10",
        ["1.10", "1.10-beta", "1.9", "1.2"],
    )
    assert upload(stranger)["id"] != first["id"]


def test_a_draft_is_replaced_until_it_is_published(owner):
    upload(owner, files("first"), draft=True)
    draft = upload(owner, files("second"), draft=True)
    assert AppVersion.objects.get().sources() == {"source/app.js": "second"}
    assert (names(owner), owner.get(f"/apps/{draft['id']}")["status"]) == ([], "draft")
    assert "is a draft" in owner.refusal("POST", f"{own_version(owner, draft)}/submission")["message"]
    assert owner.call("POST", f"{own_version(owner, draft)}/publish")["status"] == "private"
    late = upload(owner, files("third"), draft=True)
    assert "has a version 1.0.0 already" in owner.refusal("POST", f"{own_version(owner, late)}/publish")["message"]
    [app] = owner.get(f"{owner.account}/apps")
    assert (app["version_id"], [each["status"] for each in app["versions"]]) == (
        draft["version_id"],
        ["draft", "private"],
    )


def test_a_refused_upload_says_why_and_leaves_nothing(owner):
    broken_rule = files(firewall=[{"expression": "http.nonsense eq 1", "action": "block"}])
    assert error_of(send_package(owner, broken_rule))["message"].startswith("install.json, at /firewall/0")
    assert error_of(send_package(owner, files() | {"../x": ""}))["source"] == {"pointer": "/package"}
    assert error_of(send_package(owner, name=""))["source"] == {"pointer": "/name"}
    assert "as a file" in error_of(send_package(owner, package="app.zip"))["message"]
    assert not App.objects.exists()


@pytest.mark.parametrize(
    ("limit", "fields", "words"),
    [
        ("MAX_APPS", {"name": "Other"}, "1 apps"),
        ("MAX_VERSIONS", {"version": "2"}, "1 versions"),
        ("MAX_STORED_BYTES", {"draft": True}, "MiB"),
    ],
)
def test_an_upload_beyond_a_quota_is_refused_and_the_draft_stays(owner, monkeypatch, limit, fields, words):
    draft = upload(owner, draft=True)
    monkeypatch.setattr(limits, limit, 1)
    assert words in error_of(send_package(owner, **fields))["message"]
    assert (App.objects.count(), AppVersion.objects.get().id.hex) == (1, draft["version_id"])


def test_only_what_no_site_uses_is_deleted_and_that_is_final(owner):
    used = upload(owner)
    installed = install(owner, "shop.test", used)
    owner.call("DELETE", own_version(owner, upload(owner, version="2")))
    with pytest.raises(Invalid, match="cannot be taken back"):
        undo(Change.objects.latest("created_on"), actor=SYSTEM)
    for path in (own_version(owner, used), f"{owner.account}/apps/{used['id']}"):
        assert "is installed on 1 site," in owner.refusal("DELETE", path)["message"]
    owner.call("DELETE", installed)
    owner.call("DELETE", own_version(owner, used))
    assert (App.objects.count(), AppFile.objects.count()) == (0, 0)


def test_the_marketplace_searches_filters_and_counts_sites(owner):
    upload(owner, name="Alpha", summary="A 100% free banner", category="privacy")
    popular = upload(owner, name="Beta", description="Another banner")
    install(owner, "a.test", popular)
    install(owner, "b.test", upload(owner, name="Beta", version="2", description="A ribbon"))
    assert [(app["name"], app["installs"]) for app in owner.get("/apps")] == [("Beta", 2), ("Alpha", 0)]
    assert names(owner, order="name") == ["Alpha", "Beta"]
    assert (
        names(owner, search="BANNER alp") == names(owner, search="%") == names(owner, category="privacy") == ["Alpha"]
    )
    assert names(owner, search="another") == []


def test_sites_keep_an_app_whose_publisher_is_deleted_and_nobody_else_gets_it(member, owner, stranger):
    operator = new_operator(member)
    app = make_public(owner, operator, WITH_ICON)
    installed = install(stranger, "kept.test", app)
    make_public(owner, operator, version="2")
    install(owner, "own.test", upload(owner, name="Internal"))
    owner.call("DELETE", owner.account)

    assert list(AppVersion.objects.values_list("id", "app__organization")) == [(UUID(app["version_id"]), None)]
    assert names(stranger) == names(operator) == []
    assert stranger.call("PATCH", installed, {"options": {"text": "Still here"}})["options"] == {"text": "Still here"}
    assert stranger.get(f"/apps/{app['id']}")["publisher"] == {"name": "Owner", "first_party": False}
    assert (
        operator.call("POST", f"/operator/app_versions/{app['version_id']}/withdraw", {"reason": "Old"})["account_id"]
        is None
    )
