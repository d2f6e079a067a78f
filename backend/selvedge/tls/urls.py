from selvedge.api.routing import path
from selvedge.tls.views import clients, custom, origin_ca, origin_pulls, packs

ZONE = "zones/<id:zone_id>"
PULLS = f"{ZONE}/origin_tls_client_auth"

urlpatterns = [
    path(f"{ZONE}/ssl/universal/settings", packs.UniversalSettingsView.as_view()),
    path(f"{ZONE}/ssl/certificate_packs", packs.PacksView.as_view()),
    path(f"{ZONE}/ssl/certificate_packs/order", packs.PackOrderView.as_view()),
    path(f"{ZONE}/ssl/certificate_packs/<id:pack_id>", packs.PackView.as_view()),
    path(f"{ZONE}/dcv_delegation/uuid", packs.DcvView.as_view()),
    path(f"{ZONE}/custom_certificates", custom.CustomCertificatesView.as_view()),
    path(f"{ZONE}/custom_certificates/prioritize", custom.PrioritiesView.as_view()),
    path(f"{ZONE}/custom_certificates/<id:certificate_id>", custom.CustomCertificateView.as_view()),
    path(f"{ZONE}/keyless_certificates", custom.KeylessCertificatesView.as_view()),
    path("certificates", origin_ca.OriginCertificatesView.as_view()),
    path("certificates/<id:certificate_id>", origin_ca.OriginCertificateView.as_view()),
    path(f"{ZONE}/origin_ca/root", origin_ca.OriginRootView.as_view()),
    path(f"{ZONE}/client_certificates", clients.ClientCertificatesView.as_view()),
    path(f"{ZONE}/client_certificates/root", clients.ClientRootView.as_view()),
    path(f"{ZONE}/client_certificates/<id:certificate_id>", clients.ClientCertificateView.as_view()),
    path(f"{ZONE}/certificate_authorities/hostname_associations", clients.HostAssociationsView.as_view()),
    *origin_pulls.certificate_routes(PULLS, is_for_hosts=False),
    *origin_pulls.certificate_routes(f"{PULLS}/hostnames/certificates", is_for_hosts=True),
    path(f"{PULLS}/settings", origin_pulls.PullSettingsView.as_view()),
    path(f"{PULLS}/root", origin_pulls.PullRootView.as_view()),
    path(f"{PULLS}/hostnames", origin_pulls.PullHostsView.as_view()),
    path(f"{PULLS}/hostnames/<str:hostname>", origin_pulls.PullHostView.as_view()),
]
