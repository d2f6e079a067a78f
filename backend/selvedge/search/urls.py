from selvedge.api.routing import path
from selvedge.search.views import SearchView

urlpatterns = [path("search", SearchView.as_view())]
