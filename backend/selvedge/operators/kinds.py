from selvedge.accounts.models import PlatformSettings
from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import OPERATORS, never
from selvedge.operators.models import OperatorConsent

register(
    Kind(
        "platform_settings",
        PlatformSettings,
        nouns=("platform setting", "platform settings"),
        describe=lambda _: "the platform's settings",
        permission=Permission.OPERATE,
        undo=OPERATORS,
    )
)
register(
    Kind(
        "operator_consent",
        OperatorConsent,
        nouns=("consent to the operator's access", "consents to the operator's access"),
        describe=lambda _: "the consent to the operator's access",
        permission=Permission.ORGANIZATION_READ,
        owner_columns=("organization_id",),
        undo=never("Consent to the operator's access is given and withdrawn only on its own page."),
    )
)
