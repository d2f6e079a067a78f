from selvedge.api.routing import path
from selvedge.firewall.views.managed import ManagedSetsView
from selvedge.firewall.views.normalization import UrlNormalizationView

urlpatterns = [
    path("zones/<id:zone_id>/url_normalization", UrlNormalizationView.as_view()),
    path("firewall/managed_sets", ManagedSetsView.as_view()),
]
