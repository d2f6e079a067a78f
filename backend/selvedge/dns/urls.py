from selvedge.api.routing import path
from selvedge.dns import views

urlpatterns = [
    path("zones/<id:zone_id>/dns_records", views.RecordsView.as_view()),
    path("zones/<id:zone_id>/dns_records/<id:record_id>", views.RecordView.as_view()),
    path("zones/<id:zone_id>/dns_records/batch", views.BatchView.as_view()),
    path("zones/<id:zone_id>/dns_records/export", views.ExportView.as_view()),
    path("zones/<id:zone_id>/dns_records/import", views.ImportView.as_view()),
]
