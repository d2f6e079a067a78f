from selvedge.api.routing import path
from selvedge.firewall.views.managed import ManagedSetsView

urlpatterns = [
    path("firewall/managed_sets", ManagedSetsView.as_view()),
]
