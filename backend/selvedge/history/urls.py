from selvedge.api.routing import path
from selvedge.history import reversal_views as reversals
from selvedge.history import views
from selvedge.history.audit import views as audit

_DELETED_ZONE = "accounts/<id:account_id>/deleted_zones/<id:deleted_id>"

urlpatterns = [
    path("accounts/<id:account_id>/changes", views.ChangesView.as_view()),
    path("accounts/<id:account_id>/changes/<id:change_id>", views.ChangeView.as_view()),
    path("accounts/<id:account_id>/changes/<id:change_id>/edits", views.EditsView.as_view()),
    path("accounts/<id:account_id>/changes/<id:change_id>/undo", reversals.UndoView.as_view()),
    path("accounts/<id:account_id>/changes/<id:change_id>/undo/preview", reversals.UndoPreviewView.as_view()),
    path("zones/<id:zone_id>/restore", reversals.RestoreView.as_view()),
    path("zones/<id:zone_id>/restore/preview", reversals.RestorePreviewView.as_view()),
    path("accounts/<id:account_id>/deleted_zones", reversals.DeletedZonesView.as_view()),
    path(f"{_DELETED_ZONE}/restore", reversals.DeletedZoneRestoreView.as_view()),
    path(f"{_DELETED_ZONE}/restore/preview", reversals.DeletedZonePreviewView.as_view()),
    path("accounts/<id:account_id>/audit_logs", audit.OrganizationLogView.as_view()),
    path("accounts/<id:account_id>/logs/audit", audit.CursorLogView.as_view()),
    path("user/audit_logs", audit.UserLogView.as_view()),
]
