import json
import os
import re
import shlex
import shutil
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings

from selvedge.api.errors import ApiError
from selvedge.marketplace import limits
from selvedge.marketplace.packages import Listing, Manifest, Package, read_folder, read_package
from selvedge.marketplace.packages.documents import printable
from selvedge.marketplace.packages.listing import LISTING
from selvedge.marketplace.packages.manifest import MANIFEST
from selvedge_deploy.client import Client
from selvedge_deploy.errors import StackError

STARTER = Path(__file__).with_name("starter")
# Enough for Django to load. Nothing connects to these.
_NO_SERVERS = {
    "DJANGO_SETTINGS_MODULE": "selvedge.settings",
    "SELVEDGE_URL": "http://localhost",
    "SELVEDGE_PLATFORM_ZONE": "selvedge.invalid",
    "SELVEDGE_SECRET_KEY": "nothing-is-encrypted-under-this-key",
    "SELVEDGE_DATABASE_URL": "postgresql://%2Fnonexistent/selvedge",
    "SELVEDGE_REDIS_URL": "unix:///nonexistent",
}


def new(options: Namespace) -> None:
    folder: Path = options.folder
    words = re.findall(r"[^\W_]+", folder.resolve().name)
    with _in_plain_words():
        if folder.exists() and any(folder.iterdir()):
            raise StackError(f"{folder} is not empty.")
        name = read_folder(STARTER, {"name": options.name or " ".join(words).capitalize()}).listing.name
        shutil.copytree(STARTER, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        listing = {**json.loads((STARTER / LISTING).read_bytes()), "name": name}
        (folder / LISTING).write_text(json.dumps(listing, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    print(f"{name} is in {folder}. To preview it on a site of yours:")
    print(f"  selvedge app publish --draft {shlex.quote(str(folder))}")


def check(options: Namespace) -> None:
    with _in_plain_words():
        package = _read(options.path, {})
        _check_effects(package.manifest)
    listing, manifest = package.listing, package.manifest
    print(f"{f'{listing.name} {listing.version}'.strip() or 'The package'} is fine.")
    print(f"Carries: {', '.join(manifest.carries)}")
    print(f"Options: {', '.join(printable(field.name) for field in manifest.options) or 'none'}")
    print(f"Files: {', '.join(map(printable, package.files)) or 'none'}")
    if advice := _what_publishing_needs(listing):
        print(advice)


def publish(options: Namespace) -> None:
    with _in_plain_words():
        package = _read(options.path, {"name": options.name, "version": options.version})
    if advice := _what_publishing_needs(package.listing):
        raise StackError(advice)
    with Client(options.api, options.token) as client:
        _upload(client, package, options)


def _upload(client: Client, package: Package, options: Namespace) -> None:
    apps = f"/accounts/{client.account(options.account)}/apps"
    upload = {"package": ("app.zip", package.as_zip(), "application/zip")}
    app = client.call("POST", apps, files=upload, data={"draft": json.dumps(options.draft)})
    title = f"{app['name']} {app['version']}"
    if options.draft:
        print(f"{title} is uploaded as a draft. Preview it from your apps in the dashboard.")
    else:
        print(f"{title} is published. The sites of {app['publisher']['name']} can install it.")
    print(f"App {app['id']}, version {app['version_id']}")
    if options.submit:
        client.call("POST", f"{apps}/{app['id']}/versions/{app['version_id']}/submission")
        print("It is waiting for the operator's review.")


def _read(path: Path, overrides: Mapping[str, str]) -> Package:
    if path.is_dir():
        return read_folder(path, overrides)
    if path.name in (MANIFEST, LISTING) and path.is_file():
        return read_folder(path.parent, overrides)
    with path.open("rb") as file:
        return read_package(file.read(limits.MAX_ZIP_BYTES + 1), overrides)


def _what_publishing_needs(listing: Listing) -> str | None:
    if not (missing := [key for key in ("name", "version") if not getattr(listing, key)]):
        return None
    return f"To publish it, give its {' and '.join(missing)} in {LISTING}, or with --{' and --'.join(missing)}."


def _check_effects(manifest: Manifest) -> None:
    """With the API's own code for records and rules, which can be imported only once Django is set up."""
    if not (manifest.dns or manifest.headers or manifest.redirects or manifest.firewall):
        return
    if not settings.configured:
        os.environ.update(_NO_SERVERS)
        django.setup()
    from selvedge.marketplace.effects.templates import check_templates

    check_templates(manifest)


@contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except ApiError as refusal:
        raise StackError(refusal.message) from None
    except OSError as error:
        raise StackError(f"{error.filename}: {error.strerror}.") from None
