from selvedge.accounts.permissions import Permission
from selvedge.changes.gates import register_check
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import OPERATORS
from selvedge.quotas.enforcing import refuse_excess
from selvedge.quotas.models import Quota

register(
    Kind(
        "quota",
        Quota,
        nouns=("quota", "quotas"),
        describe=lambda quota: f"the quota {quota['resource']}",
        permission=Permission.OPERATE,
        organizations_permission=Permission.ORGANIZATION_READ,
        owner_columns=("owner_id",),
        undo=OPERATORS,
    )
)
register_check(refuse_excess)
