from selvedge.api.routing import path
from selvedge.operators.views import consent, edges, glue, organizations, platform, suspensions
from selvedge.rules.views import levels, rulesets

urlpatterns = [
    path("accounts/<id:account_id>/operator_access", consent.OperatorAccessView.as_view()),
    path("operator/organizations", organizations.OrganizationsView.as_view()),
    path("operator/organizations/<id:account_id>", organizations.OrganizationView.as_view()),
    path("operator/organizations/<id:account_id>/invitation", organizations.OwnerInvitationView.as_view()),
    path("operator/organizations/<id:account_id>/visit", organizations.VisitView.as_view()),
    path("operator/glue", glue.GlueView.as_view()),
    path("operator/glue/check", glue.GlueCheckView.as_view()),
    path("operator/organizations/<id:account_id>/suspension", suspensions.OrganizationSuspensionView.as_view()),
    path("operator/zones", suspensions.HostedZonesView.as_view()),
    path("operator/zones/<id:zone_id>/suspension", suspensions.ZoneSuspensionView.as_view()),
    path("operator/users", platform.UsersView.as_view()),
    path("operator/settings", platform.SettingsView.as_view()),
    path("operator/mail", platform.MailView.as_view()),
    path("operator/audit_log", platform.AuditLogView.as_view()),
    path("operator/edges", edges.EdgesView.as_view()),
    path("operator/edges/<id:edge_id>", edges.EdgeView.as_view()),
    path("operator/edges/<id:edge_id>/refusals", edges.EdgeRefusalsView.as_view()),
    path("operator/edges/<id:edge_id>/crashes", edges.EdgeCrashesView.as_view()),
    *rulesets.ruleset_routes(levels.OPERATOR),
]
