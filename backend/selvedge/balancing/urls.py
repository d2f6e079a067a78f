from selvedge.api.routing import path
from selvedge.balancing.views import balancers, health, monitors, pools

_OF_ACCOUNT = "accounts/<id:account_id>/load_balancers"

urlpatterns = [
    path("zones/<id:zone_id>/load_balancers", balancers.BalancersView.as_view()),
    path("zones/<id:zone_id>/load_balancers/<id:balancer_id>", balancers.BalancerView.as_view()),
    path(f"{_OF_ACCOUNT}/pools", pools.PoolsView.as_view()),
    path(f"{_OF_ACCOUNT}/pools/<id:pool_id>", pools.PoolView.as_view()),
    path(f"{_OF_ACCOUNT}/pools/<id:pool_id>/health", health.PoolHealthView.as_view()),
    path(f"{_OF_ACCOUNT}/health", health.HealthView.as_view()),
    path(f"{_OF_ACCOUNT}/monitors", monitors.MonitorsView.as_view()),
    path(f"{_OF_ACCOUNT}/monitors/<id:monitor_id>", monitors.MonitorView.as_view()),
]
