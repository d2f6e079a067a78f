from selvedge.api.routing import path
from selvedge.sso.views import connections, flow

urlpatterns = [
    path("accounts/<id:account_id>/sso", connections.ConnectionView.as_view()),
    path("session/sso", flow.SignInView.as_view()),
    path("session/sso/proof", flow.ProofView.as_view()),
    path("session/sso/callback", flow.CallbackView.as_view()),
    path("user/sso", flow.IdentitiesView.as_view()),
    path("user/sso/<id:identity_id>", flow.IdentityView.as_view()),
]
