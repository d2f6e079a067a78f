import pytest

from selvedge.changes.models import Change
from tests.support.web import serving

PAGE = "<h1>Désolé</h1>\r\n::RAY_ID::\n"


@pytest.fixture
def pages(owner):
    return f"{owner.add_zone('shop.test')}/custom_pages"


def customized(**fields):
    return {"state": "customized", **fields}


def test_a_page_is_customized_edited_and_reset(owner, pages):
    path = f"{pages}/500_errors"
    unset = owner.send("GET", path)
    assert owner.call("PUT", path, customized(content=f"\ufeff{PAGE}"))["content"] == PAGE
    assert "the page for origin errors" in Change.objects.latest("created_on").summary
    assert [page["id"] for page in owner.get(pages) if page["state"] == "customized"] == ["500_errors"]
    assert "Selvedge-Change" not in owner.send("PUT", path, owner.get(path))
    owner.refusal("PUT", path, customized(content="Late"), headers={"If-Match": unset["ETag"]}, status=412)
    assert owner.call("PUT", path, {"state": "default", "url": ""}) == unset.json()["result"]


def test_what_cannot_be_a_page_is_refused_with_its_cause(owner, pages):
    for body, cause in [
        (customized(), "HTML, or a url"),
        (customized(content=" \n"), "empty"),
        (customized(content="é" * (128 << 10) + "!"), "256 KiB"),
        (customized(content="::GEO::" * 101), "100 tokens"),
    ]:
        assert cause in owner.refusal("PUT", f"{pages}/waf_block", body)["message"]
    assert "waf_block is shown" in owner.refusal("GET", f"{pages}/ip_block", status=404)["message"]


def test_a_page_is_fetched_as_editors_save_it_and_only_from_where_origins_may_be(owner, pages, settings):
    files = {f"/{coding}": PAGE.encode(coding) for coding in ("utf-8", "utf-8-sig", "utf-16", "latin-1")}
    path, asked = f"{pages}/maintenance", []

    def answer(request):
        asked.append(request.path)
        return 200 if request.path in files else 404, {}, files.get(request.path, b"")

    with serving(answer) as port:
        for name in ("utf-8", "utf-8-sig", "utf-16"):
            page = owner.call("PUT", path, customized(url=(url := f"http://127.0.0.1:{port}/{name}")))
            assert (page["content"], page["url"]) == (PAGE, url)
        for name, cause in (("latin-1", "not text in UTF-8"), ("gone", "status 404")):
            assert cause in owner.refusal("PUT", path, customized(url=f"http://127.0.0.1:{port}/{name}"))["message"]
        settings.LOCAL_STACK = False
        assert "private" in owner.refusal("PUT", path, customized(url=f"https://127.0.0.1:{port}/"))["message"]
    assert (len(asked), owner.get(path)["content"]) == (5, PAGE)
