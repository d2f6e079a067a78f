from selvedge.accounts.actions.users import create_user
from selvedge.accounts.models import User
from selvedge.changes.actors import SYSTEM
from selvedge.organizations.actions import Terms, add_member
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import BUILT_IN
from selvedge_deploy.demo import TEAMMATES
from selvedge_deploy.folder import State


def create(organization: Organization, state: State) -> None:
    roles = {role.name: role for role in BUILT_IN.values()}
    for email, role in TEAMMATES.items():
        if not User.objects.filter(email=email).exists():
            user = create_user(email, state.password_of(email), actor=SYSTEM)
            add_member(organization, user, Terms.of(roles[role]), actor=SYSTEM)
