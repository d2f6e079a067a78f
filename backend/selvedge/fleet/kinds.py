from selvedge.changes.kinds import Kind, register
from selvedge.changes.scopes import EVERYTHING
from selvedge.changes.undoing import OPERATORS
from selvedge.fleet.models import Edge

register(
    Kind(
        "edge",
        Edge,
        nouns=("edge", "edges"),
        describe=lambda edge: f"the edge {edge['name']}",
        permission="operator",
        touches=lambda before, after: [EVERYTHING],
        unrecorded=(
            "lease_holder",
            "lease_turn",
            "lease_ends_on",
            "link_is_up",
            "link_problem",
            "predates_https",
            "predates_firewall",
            "predates_apps",
            "predates_dnssec",
            "predates_packets",
            "newest_entry_kind",
            "knows_countries",
            "knows_as_numbers",
            "withheld_removals",
            "removals_confirmed",
            "key_digest",
            "certified_until",
            "renewal_due_on",
        ),
        undo=OPERATORS,
    )
)
