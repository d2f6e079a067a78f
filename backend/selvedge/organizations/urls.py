from selvedge.api.routing import path
from selvedge.organizations.views import accounts, members, memberships, roles, users

ACCOUNT = "accounts/<id:account_id>"

urlpatterns = [
    path("user", users.UserView.as_view()),
    path("user/deletion", users.UserDeletionView.as_view()),
    path("memberships", memberships.MembershipsView.as_view()),
    path("memberships/<id:membership_id>", memberships.MembershipView.as_view()),
    path("invitations/lookup", memberships.InvitationLookupView.as_view()),
    path("invitations/accept", memberships.InvitationAcceptView.as_view()),
    path("accounts", accounts.AccountsView.as_view()),
    path(ACCOUNT, accounts.AccountView.as_view()),
    path(f"{ACCOUNT}/deletion", accounts.AccountDeletionView.as_view()),
    path(f"{ACCOUNT}/members", members.MembersView.as_view()),
    path(f"{ACCOUNT}/members/<id:member_id>", members.MemberView.as_view()),
    path(f"{ACCOUNT}/members/<id:member_id>/invitation", members.ReissueView.as_view()),
    path(f"{ACCOUNT}/roles", roles.RolesView.as_view()),
    path(f"{ACCOUNT}/roles/<id:role_id>", roles.RoleView.as_view()),
]
