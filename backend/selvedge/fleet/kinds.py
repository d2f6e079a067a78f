from selvedge.changes.kinds import Kind, added_columns, register
from selvedge.changes.undoing import OPERATORS
from selvedge.fleet.models import Edge, EdgeGroup
from selvedge.fleet.roster import ROSTER

register(
    Kind(
        "edge_group",
        EdgeGroup,
        nouns=("group of edges", "groups of edges"),
        describe=lambda group: f"the group of edges {group['name']}",
        permission="operator",
        touches=lambda before, after: [ROSTER],
        undo=OPERATORS,
    )
)
register(
    Kind(
        "edge",
        Edge,
        nouns=("edge", "edges"),
        describe=lambda edge: f"the edge {edge['name']}",
        permission="operator",
        touches=lambda before, after: [ROSTER],
        unrecorded=(
            "is_filled",
            "lease_holder",
            "lease_turn",
            "lease_ends_on",
            "link_is_up",
            "link_problem",
            "caught_up_on",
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
        refers_to=("edge_group",),
        upgrades=(added_columns(group_id=None, probe_address="", is_drained=False),),
    )
)
