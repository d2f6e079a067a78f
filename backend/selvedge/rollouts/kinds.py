from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.recording import register_finisher
from selvedge.changes.undoing import OPERATORS
from selvedge.fleet.receipts import register_amendment
from selvedge.rollouts.actions.candidates import stage_edits
from selvedge.rollouts.models import OffSwitch, Rollout, RolloutPlan
from selvedge.rollouts.modules import SWITCHES
from selvedge.rollouts.receipts import mind_stages

register_finisher(stage_edits)
register_amendment(mind_stages)

register(
    Kind(
        "rollout_plan",
        RolloutPlan,
        nouns=("plan for rollouts", "plans for rollouts"),
        describe=lambda _: "the plan for rollouts",
        permission=Permission.OPERATE,
        undo=OPERATORS,
    )
)
register(
    Kind(
        "rollout",
        Rollout,
        nouns=("rollout", "rollouts"),
        describe=lambda _: "a rollout",
        permission=Permission.OPERATE,
        undo=OPERATORS,
        is_final=True,
    )
)
register(
    Kind(
        "off_switch",
        OffSwitch,
        nouns=("off switch", "off switches"),
        describe=lambda row: f"the off switch of {row['module']}",
        permission=Permission.OPERATE,
        touches=lambda before, after: [SWITCHES],
        undo=OPERATORS,
        refers_to=("edge_group",),
    )
)
