import argparse
import os
from collections.abc import Callable
from pathlib import Path

from selvedge_deploy.api_flags import add_api_flags, deferred

CLOUDFLARE = "https://api.cloudflare.com/client/v4"


def add_configuration_commands(add_command: Callable[..., argparse.ArgumentParser]) -> None:
    export = add_command("export", help="print a zone's configuration as YAML")
    export.set_defaults(run=deferred("configuration", "export"))
    export.add_argument("zone", help="its name")
    export.add_argument("-o", "--output", type=Path, metavar="FILE", help="replace this file, once all has been read")
    add_api_flags(export, token="that may read the zone")

    diff = add_command("diff", help="check a file, and show what applying it would change; exits with 3 if anything")
    apply = add_command("apply", help="make a zone what a file says, in one change")
    apply.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    for name, parser in (("diff", diff), ("apply", apply)):
        parser.set_defaults(run=deferred("configuration", name))
        parser.add_argument("file", type=Path)
        parser.add_argument("--zone", metavar="NAME", help="in place of the one that the file names")
        add_api_flags(parser, token="that may write what differs")

    sources = add_command("import", help="copy zones from elsewhere").add_subparsers(required=True, title="sources")
    copy = sources.add_parser("cloudflare", help="from Cloudflare, or an API like its; exits with 3 if some is left")
    copy.set_defaults(run=deferred("configuration", "import_cloudflare"))
    copy.add_argument("zones", nargs="*", metavar="ZONE", help="by name (default: all that the source's token reads)")
    copy.add_argument(
        "--from",
        dest="source",
        default=os.environ.get("CLOUDFLARE_BASE_URL", CLOUDFLARE),
        metavar="URL",
        help="the source's API (or $CLOUDFLARE_BASE_URL; default: Cloudflare's)",
    )
    copy.add_argument(
        "--from-token",
        dest="source_token",
        default=os.environ.get("CLOUDFLARE_API_TOKEN"),
        metavar="TOKEN",
        help="a token that may read there (or $CLOUDFLARE_API_TOKEN)",
    )
    copy.add_argument("--replace", action="store_true", help="also copy over zones that are here already")
    add_api_flags(copy, token="that may add zones and write all that they hold")
