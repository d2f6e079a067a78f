from selvedge.api.routing import path
from selvedge.zones.views import grants, settings, transfers, zones

urlpatterns = [
    path("zones", zones.ZonesView.as_view()),
    path("zones/<id:zone_id>", zones.ZoneView.as_view()),
    path("zones/<id:zone_id>/activation_check", zones.ActivationCheckView.as_view()),
    *settings.setting_routes(),
    path("zones/<id:zone_id>/grants", grants.GrantsView.as_view()),
    path("zones/<id:zone_id>/grants/<id:grant_id>", grants.GrantView.as_view()),
    path("zones/<id:zone_id>/transfer", transfers.OfferView.as_view()),
    path("accounts/<id:account_id>/zone_transfers", transfers.TransfersView.as_view()),
    path("accounts/<id:account_id>/zone_transfers/<id:transfer_id>", transfers.TransferView.as_view()),
]
