import gzip

import pytest


@pytest.fixture
def built(settings, tmp_path):
    settings.DASHBOARD_DIR = tmp_path / "dist"
    (tmp_path / "dist/assets").mkdir(parents=True)
    (tmp_path / "dist/index.html").write_text("the page")
    (tmp_path / "dist/assets/app-1a2b.js").write_text("the script")
    (tmp_path / "secret.txt").write_text("not for visitors")


@pytest.mark.parametrize("path", ["/", "/zones/shop.test/dns", "/../secret.txt", "/%2e%2e/secret.txt"])
def test_any_page_gets_the_dashboard_under_a_strict_policy(built, client, path):
    response = client.get(path)
    assert (response.content, response["Cache-Control"]) == (b"the page", "no-cache")
    assert response["Content-Security-Policy"].startswith("default-src 'self';")


def test_assets_are_compressed_and_cached_and_a_missing_one_is_not_the_page(built, client):
    response = client.get("/assets/app-1a2b.js", headers={"Accept-Encoding": "gzip, br"})
    assert gzip.decompress(response.content) == b"the script"
    assert "immutable" in response["Cache-Control"]
    for path in ("app-old.js", "../../secret.txt", "..", "%00", "a" * 300):
        assert client.get(f"/assets/{path}").status_code == 404
