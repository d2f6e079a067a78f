"""Which edges get a candidate next, and which hold it."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from uuid import UUID

from selvedge.changes.scopes import CANDIDATE
from selvedge.contract import edge_pb2
from selvedge.fleet.models import Edge, Holding
from selvedge.rollouts.models import RolloutPlan, Stage


def can_try_candidates(edge: Edge) -> bool:
    is_serving = edge.is_connected and edge.is_filled and not edge.is_drained
    return is_serving and edge.newest_entry_kind >= edge_pb2.SWITCHES


def first_audience(plan: RolloutPlan) -> list[Edge]:
    return [edge for edge in Edge.objects.filter(name__in=plan.canaries).order_by("name") if can_try_candidates(edge)]


def next_audience(plan: RolloutPlan, stage: Stage) -> list[Edge]:
    """Empty if what follows is the whole fleet."""
    fleet = list(Edge.objects.order_by("name"))
    reached = set(stage.edge_ids)
    present = [edge for edge in fleet if edge.id in reached]
    sizes = (ceil(percentage * len(fleet) / 100) for percentage in plan.percentages)
    size = next((size for size in sizes if len(present) < size < len(fleet)), len(present))
    joining = _across_groups([edge for edge in fleet if edge.id not in reached and can_try_candidates(edge)])
    return [*present, *joining[: size - len(present)]] if joining and size > len(present) else []


def _across_groups(edges: Sequence[Edge]) -> list[Edge]:
    """Each group's first edge, then each one's second, so that no place has all its edges in an early stage."""
    taken, ranks = Counter[UUID | None](), {}
    for edge in edges:
        ranks[edge.id] = taken[edge.group_id]
        taken[edge.group_id] += 1
    return sorted(edges, key=lambda edge: ranks[edge.id])


def holdings(stage: Stage) -> list[Holding]:
    """What its edges have last said about the candidate's scope."""
    return list(Holding.objects.filter(scope_id=CANDIDATE.id, edge_id__in=stage.edge_ids).select_related("edge"))
