from django.conf import settings
from django.middleware.csrf import rotate_token
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import ensure_csrf_cookie
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions import sign_ins as actions
from selvedge.accounts.authentication.browsers import SIGN_IN_COOKIE, current_sign_in, refuse_forgery
from selvedge.accounts.permissions import ANYONE
from selvedge.accounts.serializers.sessions import CredentialsSerializer, SessionSerializer
from selvedge.api.envelope import success
from selvedge.api.views import ApiView, route


@method_decorator(ensure_csrf_cookie, name="dispatch")
class SessionView(ApiView):
    def admit(self, request: Request) -> None:
        refuse_forgery(request)

    @route("get_session", needs=ANYONE, result=SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is signed in, if anyone. Sets the `csrftoken` cookie, whose value writes send as `X-CSRFToken`."""
        sign_in = current_sign_in(request)
        return success(SessionSerializer({"user": sign_in and sign_in.user}).data)

    @route("sign_in", needs=ANYONE, body=CredentialsSerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        user, secret = actions.sign_in(**self.body())
        actions.sign_out(request.COOKIES.get(SIGN_IN_COOKIE, ""))
        rotate_token(request._request)
        response = success(SessionSerializer({"user": user}).data)
        response.set_cookie(
            SIGN_IN_COOKIE,
            secret,
            max_age=actions.SIGN_IN_LIFETIME,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
        return response

    @route("sign_out", needs=ANYONE, result=SessionSerializer)
    def delete(self, request: Request) -> Response:
        actions.sign_out(request.COOKIES.get(SIGN_IN_COOKIE, ""))
        response = success(SessionSerializer({"user": None}).data)
        response.delete_cookie(SIGN_IN_COOKIE, samesite="Lax")
        return response
