from selvedge.accounts.models.factors import AuthenticatorApp, RecoveryCode, SecurityKey
from selvedge.accounts.models.sign_ins import AttemptCount, Method, SignIn, Ticket
from selvedge.accounts.models.tokens import ApiKey, ApiToken, TokenSecret
from selvedge.accounts.models.users import Factor, PlatformSettings, SignUpMode, User

__all__ = [
    "ApiKey",
    "ApiToken",
    "AttemptCount",
    "AuthenticatorApp",
    "Factor",
    "Method",
    "PlatformSettings",
    "RecoveryCode",
    "SecurityKey",
    "SignIn",
    "SignUpMode",
    "Ticket",
    "TokenSecret",
    "User",
]
