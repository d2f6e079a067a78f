"""The Core Rule Set's exceptions for applications, as the edge applies them."""

import pytest

from tests.edge.agreement.examples import form, send
from tests.edge.agreement.judging import stopped
from tests.support.modsecurity import CRS_DIR

pytestmark = pytest.mark.skipif((CRS_DIR / "plugins").exists(), reason="CRS 4 comes without profiles")

MARKUP = '<script src="/gallery.js"></script>'
# Where each application saves what its users write.
EDITORS = {
    "dokuwiki": ("/doku.php", "wikitext"),
    "drupal": ("/admin/config/people/accounts", "user_mail_password_reset_body"),
    "wordpress": ("/wp-admin/post.php", "content"),
    "xenforo": ("/posts/7/edit", "message"),
}


def saving(path, name):
    return form(path, {"action": "editpost", name: MARKUP}, Cookie="DW68ab=1")


@pytest.mark.parametrize("profile", EDITORS)
def test_a_profile_allows_markup_only_in_its_own_field_on_its_own_path(profile):
    path, name = EDITORS[profile]
    others = [saving(*place) for other, place in EDITORS.items() if other != profile]
    requests = [saving(path, name), saving(path, "other"), saving("/elsewhere", name), *others]

    assert stopped(requests, profiles=[profile]) == [False] + [True] * 5


def test_profiles_are_off_until_named_and_may_be_combined():
    requests = [saving(*place) for place in EDITORS.values()]

    assert stopped(requests) == [True] * len(EDITORS)
    assert stopped(requests, profiles=EDITORS) == [False] * len(EDITORS)


def test_nextcloud_may_use_webdav_only_on_its_own_paths():
    requests = [
        send("text/xml", "<propfind/>", "/remote.php/dav/files/ann/", "PROPFIND"),
        send("text/vcard", "BEGIN:VCARD", "/remote.php/dav/addressbooks/users/ann/1.vcf", "PUT"),
        send("text/other", "BEGIN:VCARD", "/remote.php/dav/addressbooks/users/ann/1.vcf", "PUT"),
        send("text/xml", "<propfind/>", "/elsewhere", "PROPFIND"),
    ]

    assert stopped(requests, profiles=["nextcloud"]) == [False, False, True, True]
    assert stopped(requests) == [True] * 4


def test_a_path_that_only_passes_through_an_applications_own_gets_no_exception():
    request = send("text/xml", "<propfind/>", "/remote.php/dav/files/../../../elsewhere", "PROPFIND")

    assert stopped([request], profiles=["nextcloud"]) == [True]
