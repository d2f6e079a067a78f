from selvedge.api.routing import path
from selvedge.delivery import views

urlpatterns = [
    path("zones/<id:zone_id>/custom_pages", views.CustomPagesView.as_view()),
    path("zones/<id:zone_id>/custom_pages/<str:occasion>", views.CustomPageView.as_view()),
]
