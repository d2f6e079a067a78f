"""Every case of h2spec, the strict ones included."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

PROGRAM = Path(__file__).parents[2] / "build/h2spec/h2spec"


def passes(site, folder):
    report = folder / "h2spec.xml"
    target = ["--host", site.host, "--port", str(site.port), "--tls", "--insecure"]
    run = subprocess.run(
        [PROGRAM, *target, "--strict", "--timeout=5", f"--junit-report={report}"],
        capture_output=True,
        text=True,
        check=False,
    )
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    # A case that failed or was skipped says so in a child.
    passed = sum(len(case) == 0 for case in cases)
    is_clean = run.returncode == 0 and 0 < passed == len(cases)
    if not is_clean:
        print(run.stdout, run.stderr)
    print(f"h2spec: {passed} of {len(cases)} cases passed", flush=True)
    return is_clean
