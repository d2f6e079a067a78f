from selvedge.api.routing import path
from selvedge.spectrum.views import allotments, applications

urlpatterns = [
    path("zones/<id:zone_id>/spectrum/apps", applications.ApplicationsView.as_view()),
    path("zones/<id:zone_id>/spectrum/apps/<id:app_id>", applications.ApplicationView.as_view()),
    path("zones/<id:zone_id>/spectrum/allotments", applications.ZoneAllotmentsView.as_view()),
    path("operator/spectrum/allotments", allotments.AllotmentsView.as_view()),
    path("operator/spectrum/allotments/<id:allotment_id>", allotments.AllotmentView.as_view()),
]
