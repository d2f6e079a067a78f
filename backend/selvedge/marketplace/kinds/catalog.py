from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import never
from selvedge.marketplace.actions.publishing import leave_behind
from selvedge.marketplace.models import App, AppVersion

_NOT_KEPT = never("History does not keep an app's package. Change the app on its own page.")

register(
    Kind(
        "app",
        App,
        nouns=("app", "apps"),
        describe=lambda app: f"the app {app['name']}",
        permission=Permission.ORGANIZATION_APPS_READ,
        release=leave_behind,
        is_final=True,
        undo=_NOT_KEPT,
    )
)
register(
    Kind(
        "app_version",
        AppVersion,
        nouns=("app version", "app versions"),
        describe=lambda version: f"the app version {version['version']}",
        permission=Permission.ORGANIZATION_APPS_READ,
        # The digest stands for these.
        unrecorded=("manifest", "description", "icon_id", "screenshot_ids"),
        is_final=True,
        undo=_NOT_KEPT,
    )
)
