from selvedge.accounts.views import sessions, tokens
from selvedge.api.routing import path

urlpatterns = [
    path("session", sessions.SessionView.as_view()),
    path("user/tokens", tokens.TokensView.as_view()),
    path("user/tokens/verify", tokens.VerifyTokenView.as_view()),
    path("user/tokens/permission_groups", tokens.PermissionGroupsView.as_view()),
    path("user/tokens/<id:token_id>", tokens.TokenView.as_view()),
]
