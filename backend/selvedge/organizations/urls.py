from selvedge.api.routing import path
from selvedge.organizations import views

urlpatterns = [
    path("user", views.UserView.as_view()),
    path("accounts", views.AccountsView.as_view()),
    path("accounts/<id:account_id>", views.AccountView.as_view()),
]
