from selvedge.api.routing import path
from selvedge.signup import views

urlpatterns = [
    path("sign_up", views.SignUpView.as_view()),
    path("sign_up/link", views.SignUpLinkView.as_view()),
    path("invitations/sign_up", views.InvitedSignUpView.as_view()),
    path("password_reset", views.ResetView.as_view()),
]
