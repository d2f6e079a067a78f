"""What `selvedge up` prints when it is ready."""

import shlex

from selvedge_deploy import demo
from selvedge_deploy.folder import DataFolder, State
from selvedge_deploy.ports import PLATFORM_ZONE, Ports


def render(folder: DataFolder, ports: Ports, state: State, *, has_demo: bool) -> str:
    edge = ports.first_edge
    site, secure_site = f"http://{demo.HOST}:{edge.http}", f"https://{demo.HOST}:{edge.https}"
    facts = [("Dashboard", f"http://localhost:{ports.api}"), ("Email", state.email), ("Password", state.password)]
    if has_demo:
        facts.append(("Demo site", f"{site} and {secure_site}"))
    facts.append(("Local CA", f"{folder.local_ca}; a browser warns of HTTPS sites until it trusts this"))
    if state.has_teammates:
        facts.append(("Teammates", f"in {folder.stack_file}, each with a role and a password"))
    facts += [
        ("API token", f"in {folder.stack_file}"),
        ("Mail", f"in {folder.mail}; `selvedge mail` prints the latest"),
        ("Logs", f"in {folder.logs}"),
    ]

    commands = [f"dig @127.0.0.1 -p {edge.dns} {demo.HOST if has_demo else f'{PLATFORM_ZONE} SOA'}"]
    if has_demo:
        # curl resolves *.localhost by itself, but would still hand the request to a proxy named in the environment.
        commands.append(f"curl -I --noproxy {demo.HOST} {site}")
        commands.append(f"curl -I --noproxy {demo.HOST} --cacert {shlex.quote(str(folder.local_ca))} {secure_site}")

    edges = "1 edge" if len(ports.edges) == 1 else f"{len(ports.edges)} edges"
    return "\n".join(
        [
            f"\nSelvedge is ready, with {edges}.\n",
            *(f"  {label:<11}{value}" for label, value in facts),
            "\nAsk an edge:\n",
            *(f"  {command}" for command in commands),
            "\nCtrl-C stops it. Your data stays.",
        ]
    )
