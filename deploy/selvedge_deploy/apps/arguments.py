import argparse
from pathlib import Path

from selvedge_deploy.api_flags import add_api_flags, deferred


def add_app_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, title="commands")
    packaged = argparse.ArgumentParser(add_help=False)
    packaged.add_argument("path", type=Path, nargs="?", default=Path(), help="a folder or a zip (default: this folder)")

    new = commands.add_parser("new", help="start an app in a new folder")
    new.set_defaults(run=deferred("apps", "new"))
    new.add_argument("folder", type=Path)
    new.add_argument("--name", help="in the marketplace (default: from the folder's)")

    check = commands.add_parser("check", parents=[packaged], help="check an app as an upload would, without a server")
    check.set_defaults(run=deferred("apps", "check"))

    publish = commands.add_parser("publish", parents=[packaged], help="upload a version, private to your organization")
    publish.set_defaults(run=deferred("apps", "publish"))
    add_api_flags(publish, token="with Account Apps Write")
    for flag in ("--name", "--version"):
        publish.add_argument(flag, default="", help="in place of selvedge.json's")
    stage = publish.add_mutually_exclusive_group()
    stage.add_argument("--draft", action="store_true", help="replace the app's draft, which can only be previewed")
    stage.add_argument("--submit", action="store_true", help="also ask the operator to list it for everyone")
