from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_edge
from selvedge.tls.edge_files import write_identity


class Command(ActionCommand):
    help = "Gives an edge in service a certificate that renews itself. Any other key of that edge stops being accepted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where ca.pem and NAME.pem go")
        parser.add_argument(
            "--public-key",
            type=Path,
            metavar="FILE",
            help="the edge's public key, request or present certificate (default: DIR/NAME.key, made if missing)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            identity = write_identity(find_edge(options["name"]), options["out"], options["public_key"], actor=SYSTEM)
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        self.stdout.write(f"{identity.ca}\n{identity.certificate}")
        if not options["public_key"]:
            self.stdout.write(str(identity.key))
