from selvedge.accounts.models.sign_ins import SignIn
from selvedge.accounts.models.tokens import ApiToken, TokenSecret
from selvedge.accounts.models.users import Factor, PlatformSettings, SignUpMode, User

__all__ = ["ApiToken", "Factor", "PlatformSettings", "SignIn", "SignUpMode", "TokenSecret", "User"]
