"""What `selvedge install` prints when it is done."""

from collections.abc import Iterator, Mapping

from selvedge_deploy.install import layout
from selvedge_deploy.install.plan import Plan

_TUNNEL = f"{layout.API_PORT}:127.0.0.1:{layout.API_PORT}"


def render(plan: Plan, password: str | None, uncertified: Mapping[str, str]) -> str:
    facts = [
        ("Dashboard", plan.dashboard_url),
        ("By loopback", f"http://localhost:{layout.API_PORT}, as by `ssh -L {_TUNNEL} {plan.public[0]}`"),
    ]
    if password:
        facts += [("Email", plan.operator_email), ("Password", f"{password}, which is shown only now")]
    facts += [
        ("Previews", plan.preview_url or "off, without --preview-domain"),
        ("Settings", f"{layout.OWN_SETTINGS}, such as the mail server"),
        ("Logs", "journalctl -u 'selvedge*'"),
    ]
    lines = ["\nSelvedge is running.\n", *(f"  {label:<13}{value}" for label, value in facts)]
    return "\n".join([*lines, *(_way_to_certificates(plan, uncertified) if uncertified else ())])


def _way_to_certificates(plan: Plan, uncertified: Mapping[str, str]) -> Iterator[str]:
    yield "\nCertificates follow once these records are at the registrar, and port 53 is open for UDP and TCP:\n"
    servers = [f"ns{number}.{plan.domain}." for number in (1, 2)]
    for domain in filter(None, (plan.domain, plan.preview_domain)):
        yield from (f"  {domain}. NS {server}" for server in servers)
    for server in servers:
        yield from (f"  {server} {'AAAA' if ':' in address else 'A'} {address}" for address in plan.public)
    yield from (f"\n{host}: {problem}" for host, problem in uncertified.items() if problem)
    yield "\nFailed orders are tried again by themselves, or at once by `selvedge install`."
