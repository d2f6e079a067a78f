from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.views import route, tagged
from selvedge.rules.language.fields import FIELDS
from selvedge.rules.language.functions import FUNCTIONS
from selvedge.rules.language.operators import COMPARISONS, CONNECTIVES
from selvedge.rules.serializers.language import LanguageSerializer


class LanguageView(AuthenticatedView):
    @route("get_rules_language", needs=ANY_CREDENTIAL, result=LanguageSerializer)
    def get(self, request: Request) -> Response:
        """The fields, functions and operators that expressions can use."""
        names = {"fields": FIELDS.values(), "functions": FUNCTIONS.values()}
        return tagged(LanguageSerializer({**names, "comparisons": COMPARISONS, "connectives": CONNECTIVES}).data)
