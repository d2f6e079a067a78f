"""testssl.sh's default run, which must find nothing of medium or higher severity."""

import json
import subprocess

from tests.edge.harness import LOOPBACK

HARMLESS = {"OK", "INFO", "LOW", "DEBUG"}
# A local CA publishes neither a CRL nor OCSP.
OF_THE_LOCAL_CA = {"cert_revocation"}
# Warnings that a check could not be made. It tries renegotiation without SNI, and often hangs up before a ticket of
# TLS 1.3 can arrive. tests/edge checks both.
NOT_CHECKED = {("engine_problem", "WARN"), ("secure_renego", "WARN"), ("sessionresumption_ticket", "WARN")}
# That a scan took place, and got as far as the last part.
EXPECTED = {"TLS1_2": "OK", "TLS1_3": "OK", "heartbleed": "OK", "RC4": "OK"}


def passes(site, folder):
    report = folder / "testssl.json"
    options = ["--quiet", "--color=0", "--warnings=off", "--nodns=none", f"--ip={LOOPBACK}"]
    options += [f"--add-ca={site.ca_file}", f"--jsonfile={report}"]
    run = subprocess.run(["testssl", *options, f"{site.host}:{site.port}"], capture_output=True, text=True, check=False)
    findings = json.loads(report.read_text()) if report.exists() else []
    for finding in findings:
        if finding["severity"] not in {"OK", "INFO"}:
            print(f"  {finding['severity']:<8} {finding['id']}: {finding['finding']}")

    is_whole = EXPECTED.items() <= {(finding["id"], finding["severity"]) for finding in findings}
    if not is_whole:
        print(run.stdout, run.stderr)
    serious = [
        finding
        for finding in findings
        if finding["severity"] not in HARMLESS
        and finding["id"].split()[0] not in OF_THE_LOCAL_CA
        and (finding["id"], finding["severity"]) not in NOT_CHECKED
    ]
    print(f"testssl.sh: {len(findings)} findings, {len(serious)} of them serious and not due to the local CA")
    return is_whole and not serious
