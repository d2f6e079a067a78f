from selvedge.api.routing import path
from selvedge.rules.views import language, levels, lists, rulesets

_LISTS = "accounts/<id:account_id>/rules/lists"

urlpatterns = [
    path("rules/language", language.LanguageView.as_view()),
    path(_LISTS, lists.ListsView.as_view()),
    path(f"{_LISTS}/bulk_operations/<id:operation_id>", lists.ListOperationView.as_view()),
    path(f"{_LISTS}/<id:list_id>", lists.ListView.as_view()),
    path(f"{_LISTS}/<id:list_id>/items", lists.ListItemsView.as_view()),
    path(f"{_LISTS}/<id:list_id>/items/<id:item_id>", lists.ListItemView.as_view()),
    *rulesets.ruleset_routes(levels.ZONE),
    *rulesets.ruleset_routes(levels.ORGANIZATION),
]
