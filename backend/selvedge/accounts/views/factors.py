from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts import ceremonies, throttling
from selvedge.accounts.actions import factors as actions
from selvedge.accounts.models import AuthenticatorApp, SecurityKey, User
from selvedge.accounts.permissions import BROWSER
from selvedge.accounts.serializers.factors import (
    AddedSecurityKeySerializer,
    FactorsSerializer,
    KeyNameSerializer,
    NewSecurityKeySerializer,
    NewTotpSerializer,
    RecoveryCodesSerializer,
    SecurityKeySerializer,
    TotpSeedSerializer,
)
from selvedge.accounts.serializers.sessions import ChallengeSerializer
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route

ENROLMENTS = throttling.Limit("enrolments", 60, throttling.QUARTER_HOUR)


def _factors(user: User) -> Response:
    described = {
        "has_password": bool(user.password_hash),
        "security_keys": user.security_keys.order_by("created_on"),
        "totp_added_on": AuthenticatorApp.objects.filter(user=user).values_list("created_on", flat=True).first(),
        "recovery_codes_left": user.recovery_codes.count(),
    }
    return success(FactorsSerializer(described).data)


class FactorsView(AuthenticatedView):
    @route("get_factors", needs=BROWSER, result=FactorsSerializer)
    def get(self, request: Request) -> Response:
        return _factors(self.user)


class EnrolmentChallengeView(AuthenticatedView):
    @route("challenge_new_security_key", needs=BROWSER, result=ChallengeSerializer, sensitive=True)
    def post(self, request: Request) -> Response:
        throttling.count(ENROLMENTS.of(self.user.id))
        return success({"options": ceremonies.enrolment_options(self.user)})


class SecurityKeysView(AuthenticatedView):
    @route(
        "add_security_key",
        needs=BROWSER,
        body=NewSecurityKeySerializer,
        result=AddedSecurityKeySerializer,
        sensitive=True,
    )
    def post(self, request: Request) -> Response:
        key, codes = actions.add_security_key(self.sign_in, **self.body(), actor=self.actor)
        return success(AddedSecurityKeySerializer({"security_key": key, "recovery_codes": codes}).data)


class SecurityKeyView(AuthenticatedView):
    def key(self, key_id: UUID) -> SecurityKey:
        if key := self.user.security_keys.filter(id=key_id).first():
            return key
        raise NotFound("There is no such security key.")

    @route("rename_security_key", needs=BROWSER, body=KeyNameSerializer, result=SecurityKeySerializer, sensitive=True)
    def patch(self, request: Request, key_id: UUID) -> Response:
        key = self.key(key_id)
        actions.rename_security_key(key, **self.body(), actor=self.actor)
        return success(SecurityKeySerializer(key).data)

    @route("remove_security_key", needs=BROWSER, result=IdSerializer, sensitive=True)
    def delete(self, request: Request, key_id: UUID) -> Response:
        actions.remove_security_key(self.sign_in, self.key(key_id), actor=self.actor)
        return success({"id": key_id.hex})


class TotpSeedView(AuthenticatedView):
    @route("begin_totp", needs=BROWSER, result=TotpSeedSerializer, sensitive=True)
    def post(self, request: Request) -> Response:
        throttling.count(ENROLMENTS.of(self.user.id))
        return success(TotpSeedSerializer(actions.begin_totp(self.user)).data)


class TotpView(AuthenticatedView):
    @route("add_totp", needs=BROWSER, body=NewTotpSerializer, result=RecoveryCodesSerializer, sensitive=True)
    def post(self, request: Request) -> Response:
        return success({"recovery_codes": actions.add_totp(self.sign_in, **self.body(), actor=self.actor)})

    @route("remove_totp", needs=BROWSER, result=FactorsSerializer, sensitive=True)
    def delete(self, request: Request) -> Response:
        actions.remove_totp(self.sign_in, actor=self.actor)
        return _factors(self.user)


class RecoveryCodesView(AuthenticatedView):
    @route("renew_recovery_codes", needs=BROWSER, result=RecoveryCodesSerializer, sensitive=True)
    def post(self, request: Request) -> Response:
        """The old ones stop working."""
        return success({"recovery_codes": actions.renew_recovery_codes(self.sign_in, actor=self.actor)})
