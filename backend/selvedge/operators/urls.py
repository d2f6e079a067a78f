from selvedge.api.routing import path
from selvedge.operators.views import consent, organizations, platform
from selvedge.rules.views import levels, rulesets

urlpatterns = [
    path("accounts/<id:account_id>/operator_access", consent.OperatorAccessView.as_view()),
    path("operator/organizations", organizations.OrganizationsView.as_view()),
    path("operator/organizations/<id:account_id>/invitation", organizations.OwnerInvitationView.as_view()),
    path("operator/organizations/<id:account_id>/visit", organizations.VisitView.as_view()),
    path("operator/users", platform.UsersView.as_view()),
    path("operator/settings", platform.SettingsView.as_view()),
    path("operator/mail", platform.MailView.as_view()),
    path("operator/audit_log", platform.AuditLogView.as_view()),
    path("operator/edges", platform.EdgesView.as_view()),
    *rulesets.ruleset_routes(levels.OPERATOR),
]
