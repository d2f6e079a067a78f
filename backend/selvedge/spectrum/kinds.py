from collections.abc import Iterable

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.undoing import OPERATORS, always, needing
from selvedge.dns.claims import Claimant, name_topic, register_claimant
from selvedge.spectrum.actions import follow_move
from selvedge.spectrum.checks import settle_applications
from selvedge.spectrum.models import Allotment, Application
from selvedge.spectrum.ports import Ports
from selvedge.spectrum.topics import SPECTRUM
from selvedge.zones.actions.transfers import follow_moves

_CLAIMS = """
    SELECT zone_id, name, id, 1, true,
           CASE connectivity WHEN 'all' THEN '{}' ELSE jsonb_build_object(connectivity || '_only', true) END
    FROM spectrum_application
"""


def _ports(row: Snapshot) -> Ports:
    return Ports(row["first_port"], row["last_port"])


def _touched(before: Snapshot | None, after: Snapshot | None) -> Iterable[str]:
    return [SPECTRUM, *(name_topic(row["name"]) for row in (before, after) if row)]


register(
    Kind(
        "spectrum_allotment",
        Allotment,
        nouns=("allotment of ports", "allotments of ports"),
        describe=lambda row: f"the allotment of {_ports(row)} for Spectrum",
        permission=Permission.ORGANIZATION_READ,
        touches=lambda before, after: [SPECTRUM],
        owner_columns=("organization_id",),
        # It lies in the organization's scope, but only the operator may give it or take it.
        is_final=True,
        undo=OPERATORS,
    )
)
register(
    Kind(
        "spectrum_application",
        Application,
        nouns=("Spectrum application", "Spectrum applications"),
        describe=lambda row: f"the Spectrum application {row['name']} on {row['transport']}/{_ports(row)}",
        permission=Permission.SPECTRUM_READ,
        touches=_touched,
        owner_columns=("zone_id",),
        settle=settle_applications,
        writers=needing(Permission.SPECTRUM_WRITE),
        undo=always,
    )
)
register_claimant(Claimant("SPECTRUM", "a Spectrum application", _CLAIMS, serves_http=False))
follow_moves(follow_move)
