import asyncio

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.fields import Output
from selvedge.api.views import route
from selvedge.changes.scopes import PLATFORM
from selvedge.operators.glue import Glue, Verdict, check
from selvedge.outbound.turns import Turns

_TURNS = Turns(most=2, most_per_organization=2, waiting_for="name servers")


class GlueSerializer(Output):
    zone = serializers.CharField()
    name_servers = serializers.ListField(child=serializers.CharField())
    addresses = serializers.ListField(child=serializers.CharField(), help_text="To register for each name server.")
    records = serializers.CharField(help_text="The same as lines of a zone file.")


class GlueFindingSerializer(Output):
    subject = serializers.CharField()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    detail = serializers.CharField()


class GlueCheckSerializer(Output):
    findings = GlueFindingSerializer(many=True)


class GlueView(AuthenticatedView):
    @route("get_glue", needs=Permission.OPERATE, result=GlueSerializer)
    def get(self, request: Request) -> Response:
        """What to register at the zone above the platform's."""
        return success(GlueSerializer(Glue.current()).data)


class GlueCheckView(AuthenticatedView):
    @route("check_glue", needs=Permission.OPERATE, result=GlueCheckSerializer)
    def get(self, request: Request) -> Response:
        """Asks that zone's name servers, the edges and the resolver, which can take 20 seconds."""
        glue = Glue.current()
        with _TURNS.waiting(PLATFORM.id):
            findings = asyncio.run(check(glue))
        return success(GlueCheckSerializer({"findings": findings}).data)
