from django.db.models import Count, Q
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.models import PlatformSettings, User
from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.changes.models import Change
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.mail.models import OutgoingMail
from selvedge.operators.actions import platform
from selvedge.operators.serializers import (
    HostedUserSerializer,
    MailQuery,
    MailSerializer,
    PlatformAuditLineSerializer,
    PlatformSettingsInputSerializer,
    PlatformSettingsSerializer,
    SearchQuery,
    TestMailSerializer,
)

OPERATE = Permission.OPERATE


class UsersView(AuthenticatedView):
    @route("list_hosted_users", needs=OPERATE, query=SearchQuery, result=HostedUserSerializer)
    def get(self, request: Request) -> Response:
        rows = User.objects.filter(email__icontains=self.query.get("search", ""))
        page = Page(rows.annotate(organizations=Count("memberships")).order_by("email"), self.query)
        return page.respond(HostedUserSerializer(page.rows, many=True).data)


class SettingsView(AuthenticatedView):
    @route("get_platform_settings", needs=OPERATE, result=PlatformSettingsSerializer)
    def get(self, request: Request) -> Response:
        return tagged(PlatformSettingsSerializer(PlatformSettings.current()).data)

    @route(
        "replace_platform_settings",
        needs=OPERATE,
        body=PlatformSettingsInputSerializer,
        result=PlatformSettingsSerializer,
        sensitive=True,
    )
    def put(self, request: Request) -> Response:
        with changing(PLATFORM, actor=self.actor):
            self.refuse_if_stale(PlatformSettingsSerializer(PlatformSettings.current()).data)
            changed = platform.set_sign_up(self.body()["sign_up"], actor=self.actor)
        return tagged(PlatformSettingsSerializer(changed).data)


class MailView(AuthenticatedView):
    @route("list_mail", needs=OPERATE, query=MailQuery, result=MailSerializer)
    def get(self, request: Request) -> Response:
        """The last 30 days, newest first. `search` looks at the recipient."""
        rows = OutgoingMail.objects.filter(recipient__icontains=self.query.get("search", "")).defer("body")
        if "status" in self.query:
            rows = rows.filter(status__in=self.query["status"])
        page = Page(rows.order_by("-created_on", "pk"), self.query)
        return page.respond(MailSerializer(page.rows, many=True).data)

    @route("send_test_mail", needs=OPERATE, body=TestMailSerializer, result=MailSerializer)
    def post(self, request: Request) -> Response:
        """Queues a test mail, which takes the same way as any other."""
        return success(MailSerializer(platform.send_test_mail(self.body()["recipient"], actor=self.actor)).data)


class AuditLogView(AuthenticatedView):
    @route("list_platform_audit_lines", needs=OPERATE, query=PagedQuery, result=PlatformAuditLineSerializer)
    def get(self, request: Request) -> Response:
        """What was done to the platform, and what passed between its operators and organizations. Newest first."""
        rows = Change.objects.filter(Q(scope_id=PLATFORM.id) | Q(shared_with__contains=[PLATFORM.id]))
        page = Page(rows.order_by("-created_on", "pk"), self.query)
        return page.respond(PlatformAuditLineSerializer(page.rows, many=True).data)
