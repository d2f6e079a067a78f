from selvedge.api.routing import path
from selvedge.traffic import views

urlpatterns = [path("zones/<id:zone_id>/pagerules", views.PageRulesView.as_view())]
