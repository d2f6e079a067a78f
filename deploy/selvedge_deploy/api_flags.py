"""What the commands that talk to an API share before they run."""

import argparse
import os
from collections.abc import Callable
from importlib import import_module


def add_api_flags(parser: argparse.ArgumentParser, *, token: str) -> None:
    """`token` says what the command needs of one."""
    for flag, variable, metavar, words in (
        ("--api", "SELVEDGE_API", "URL", "the dashboard's address, or the API's"),
        ("--token", "SELVEDGE_TOKEN", "TOKEN", f"an API token {token}"),
        ("--account", "SELVEDGE_ACCOUNT", "ID", "needed if the token reaches several organizations"),
    ):
        parser.add_argument(flag, default=os.environ.get(variable), metavar=metavar, help=f"{words} (or ${variable})")


def deferred(package: str, name: str) -> Callable[[argparse.Namespace], None]:
    """One of a package's commands. It is imported when it runs, so that the others start no slower."""
    return lambda options: getattr(import_module(f"selvedge_deploy.{package}.commands"), name)(options)
