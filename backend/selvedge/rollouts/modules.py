"""The edge's modules that have an off switch."""

from typing import NamedTuple

# The topic of the Switches entries.
SWITCHES = "switches"


class Module(NamedTuple):
    # In upper case, its name in switches.proto.
    name: str
    title: str
    when_off: str
    # Whether traffic gets through that it would have stopped.
    fails_open: bool = False


_MODULES = [
    Module("packet_filter", "Packet filter", "The block list, signatures and packet rates drop nothing.", True),
    Module("flood_limits", "DNS flood limits", "Every query is answered, however many come.", True),
    Module("hot_answers", "Hot answers", "The servers answer every query, and XDP none."),
    Module("http2", "HTTP/2", "New connections use HTTP/1.1."),
    Module("operator_rules", "Operator's rules", "The operator's firewall rules are skipped.", True),
    Module("custom_rules", "Custom rules", "Zones' and organizations' custom rules are skipped.", True),
    Module("rate_limits", "Rate limits", "No request is counted or limited.", True),
    Module("managed_rules", "Managed rules", "No request is inspected by a managed set.", True),
    Module("challenges", "Challenges", "A visitor who would be challenged is blocked. Clearances still pass."),
    Module(
        "traffic_rules",
        "Traffic rules",
        "Redirects and response header rules are skipped. A zone with rewrites or request header rules gets 503.",
        True,
    ),
    Module("cache", "Cache", "Every request goes to the origin, and nothing is stored."),
    Module("compression", "Compression", "The edge compresses no response."),
    Module("https_rewrites", "HTTPS rewrites", "Links in pages stay as they are."),
    Module("error_pages", "Custom error pages", "Visitors see the built-in pages."),
    Module("apps", "Apps", "Pages get no app's script. Apps' records and rules stay."),
    Module("load_balancing", "Load balancing", "Load balancers' names are not served."),
    Module("monitors", "Monitors", "No origin is checked, and none counts as failing its monitor."),
    Module("peer_probes", "Probes of other edges", "Dead edges stay in proxied answers. Drained ones still leave."),
    Module("spectrum", "Spectrum", "Connections and flows are closed, and new ones refused."),
    Module("security_events", "Security events", "The firewall acts, but records no event and no sample."),
    Module("analytics", "Analytics", "Requests are missing from analytics, the live tail and access logs."),
]
MODULES = {module.name: module for module in _MODULES}
