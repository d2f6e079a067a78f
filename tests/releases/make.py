"""Stores what this release writes, for every later one to open: python -m tests.releases.make NAME"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from selvedge.contract import edge_pb2
from tests.releases import observing
from tests.releases.furnishing import OWN_RULE_SET, command, furnish, furnish_with_the_newest
from tests.support.resolver import Resolver
from tests.support.stack import SELVEDGE, Stack

STORED = Path(__file__).with_name("stored")
# These last only while a certificate is ordered.
PASSING = {"ENTRY_KIND_UNSPECIFIED", "DNS_CHALLENGE", "HTTP_CHALLENGE"}


def make(folder, scratch):
    with Resolver() as resolver, Stack(scratch / "data", resolver, OWN_RULE_SET) as stack:
        stack.start("--edges=1")
        zone = furnish(stack)
        furnish_with_the_newest(stack)
        stack.wait_until_whole()
        stored = {kind for (kind,) in stack.sql("SELECT get_byte(key, 0) FROM fleet_entry WHERE value IS NOT NULL")}
        unused = {name for name, kind in edge_pb2.EntryKind.items() if kind not in stored} - PASSING
        print("Entry kinds that nothing uses:", ", ".join(sorted(unused)) or "none")
        expected = {
            "served": observing.served(stack.edges[0]),
            "listed": observing.listed(stack, observing.routes(stack, zone, has_newest=True)),
        }
        folder.mkdir()
        (folder / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")
        (folder / "shop.test.zone").write_text(stack.call("GET", f"{zone}/dns_records/export").text)
        command(stack, "export", "shop.test", "-o", folder / "shop.test.yaml")
    subprocess.run([SELVEDGE, "backup", "--data-dir", stack.data_dir, folder / "backup.zip"], check=True)
    with tarfile.open(folder / "edge.tar.xz", "w:xz") as archive:
        for file in (stack.data_dir / "edges/edge-1").iterdir():
            if file.name in ("data.mdb", "renewal"):
                archive.add(file, f"store/{file.name}")
        for name in ("ca.pem", "edge-1.pem", "edge-1.key"):
            archive.add(stack.data_dir / "fleet" / name, name)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if (STORED / sys.argv[1]).exists():
        sys.exit(f"{STORED / sys.argv[1]} exists. What a release has stored is never made again.")
    with tempfile.TemporaryDirectory() as name:
        make(STORED / sys.argv[1], Path(name))
