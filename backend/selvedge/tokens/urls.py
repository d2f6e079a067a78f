from selvedge.api.routing import path
from selvedge.tokens.views import keys, organizations, users

urlpatterns = [path("user/api_key", keys.KeyView.as_view())]
for tokens, views in (("user/tokens", users), ("accounts/<id:account_id>/tokens", organizations)):
    urlpatterns += [
        path(tokens, views.TokensView.as_view()),
        path(f"{tokens}/verify", views.VerifyView.as_view()),
        path(f"{tokens}/permission_groups", views.GroupsView.as_view()),
        path(f"{tokens}/<id:token_id>", views.TokenView.as_view()),
        path(f"{tokens}/<id:token_id>/value", views.RollView.as_view()),
    ]
