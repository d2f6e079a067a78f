from selvedge.api.routing import path
from selvedge.history import views
from selvedge.history.audit import views as audit

urlpatterns = [
    path("accounts/<id:account_id>/changes", views.ChangesView.as_view()),
    path("accounts/<id:account_id>/changes/<id:change_id>", views.ChangeView.as_view()),
    path("accounts/<id:account_id>/audit_logs", audit.OrganizationLogView.as_view()),
    path("accounts/<id:account_id>/logs/audit", audit.CursorLogView.as_view()),
    path("user/audit_logs", audit.UserLogView.as_view()),
]
