from django.contrib.postgres.aggregates import BoolAnd
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.views import route, tagged
from selvedge.fleet.models import Edge
from selvedge.rules.language.fields import FIELDS
from selvedge.rules.language.functions import FUNCTIONS
from selvedge.rules.language.operators import COMPARISONS, CONNECTIVES
from selvedge.rules.serializers.language import LanguageSerializer


class LanguageView(AuthenticatedView):
    @route("get_rules_language", needs=ANY_CREDENTIAL, result=LanguageSerializer)
    def get(self, request: Request) -> Response:
        """The fields, functions and operators that expressions can use."""
        names = {"fields": FIELDS.values(), "functions": FUNCTIONS.values()}
        operators = {"comparisons": COMPARISONS, "connectives": CONNECTIVES}
        known = Edge.objects.aggregate(
            knows_countries=BoolAnd("knows_countries", default=False),
            knows_as_numbers=BoolAnd("knows_as_numbers", default=False),
        )
        return tagged(LanguageSerializer({**names, **operators, **known}).data)
