"""The dashboard in Chromium: the first page's JavaScript, and a large zone. frontend/browser/speed.spec.ts measures."""

import argparse
import os
import subprocess
from pathlib import Path

from tests.bench.control_plane import three_edges
from tests.bench.imports import time_import, zone_file

FRONTEND = Path(__file__).parents[2] / "frontend"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000, help="a multiple of 1,000")
    records = parser.parse_args().records
    with three_edges() as stack:
        zone = stack.add_zone()
        time_import(stack, zone, zone_file(records), records)
        stack.sql("VACUUM ANALYZE")  # as autovacuum would within a minute
        environment = {
            **os.environ,
            "SELVEDGE_DATA": str(stack.data_dir),
            "SELVEDGE_BENCH_ZONE": zone["id"],
            "SELVEDGE_BENCH_RECORDS": str(records),
        }
        subprocess.run(["npm", "run", "--silent", "test:browser", "speed"], cwd=FRONTEND, env=environment, check=True)


if __name__ == "__main__":
    main()
