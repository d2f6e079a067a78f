from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from selvedge_deploy.api_flags import deferred


def add_backup_commands(add_parser: Callable[..., ArgumentParser], located: ArgumentParser) -> None:
    backup = add_parser("backup", parents=[located], help="write the database and its keys to one file")
    backup.set_defaults(run=deferred("backups", "backup"))
    backup.add_argument("file", type=Path, metavar="FILE", help="a new file, or - for standard output")
    backup.add_argument("--without-keys", action="store_true", help="leave out what opens the database's secrets")

    restore = add_parser("restore", parents=[located], help="bring back what a backup holds")
    restore.set_defaults(run=deferred("backups", "restore"))
    restore.add_argument("file", type=Path, metavar="FILE", help="the backup, or - for standard input")
    restore.add_argument("--check", action="store_true", help="only read the file through, and say what it holds")
    restore.add_argument("--replace", action="store_true", help="discard what the database holds now")
    add_revoked_edges(restore)


def add_revoked_edges(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--without-edge",
        action="append",
        default=[],
        metavar="NAME",
        help="leave out an edge that was revoked after the backup; may be repeated",
    )
