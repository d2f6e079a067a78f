from selvedge.api.routing import path
from selvedge.caching import views

urlpatterns = [path("zones/<id:zone_id>/purge_cache", views.PurgeView.as_view())]
