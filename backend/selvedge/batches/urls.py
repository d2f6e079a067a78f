from selvedge.api.routing import path
from selvedge.batches import views

urlpatterns = [
    path("zones/<id:zone_id>/batch", views.ZoneBatchView.as_view()),
    path("zones/<id:zone_id>/revision", views.RevisionView.as_view()),
]
