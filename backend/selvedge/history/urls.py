from selvedge.api.routing import path
from selvedge.history import views

urlpatterns = [
    path("accounts/<id:account_id>/changes", views.ChangesView.as_view()),
    path("accounts/<id:account_id>/changes/<id:change_id>", views.ChangeView.as_view()),
]
