from selvedge.accounts.models import ApiKey, ApiToken, AuthenticatorApp, SecurityKey, User
from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import never

_CREDENTIAL = never("Nothing brings back a token, a key or a second factor as it was. Change it on its own page.")

register(
    Kind(
        "user",
        User,
        nouns=("user", "users"),
        describe=lambda user: f"the user {user['email']}",
        permission=Permission.USER_READ,
        unrecorded=("password_hash",),
        undo=never("Only its owner changes a user, under their profile."),
    )
)
register(
    Kind(
        "api_token",
        ApiToken,
        nouns=("API token", "API tokens"),
        describe=lambda token: f"the API token {token['name']}",
        permission=Permission.TOKENS_READ,
        owner_columns=("user_id", "organization_id"),
        undo=_CREDENTIAL,
    )
)
register(
    Kind(
        "security_key",
        SecurityKey,
        nouns=("security key", "security keys"),
        describe=lambda key: f"the security key {key['name']}",
        permission=Permission.USER_READ,
        owner_columns=("user_id",),
        unrecorded=("sign_count", "last_used_on"),
        undo=_CREDENTIAL,
    )
)
register(
    Kind(
        "authenticator_app",
        AuthenticatorApp,
        nouns=("authenticator app", "authenticator apps"),
        describe=lambda _: "an authenticator app",
        permission=Permission.USER_READ,
        owner_columns=("user_id",),
        unrecorded=("last_step",),
        undo=_CREDENTIAL,
    )
)
register(
    Kind(
        "api_key",
        ApiKey,
        nouns=("API key", "API keys"),
        describe=lambda key: "the API key",
        permission=Permission.TOKENS_READ,
        owner_columns=("user_id",),
        undo=_CREDENTIAL,
    )
)
