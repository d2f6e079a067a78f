from selvedge.api.routing import path
from selvedge.approvals.views import proposals, rule

_PROPOSAL = "accounts/<id:account_id>/proposals/<id:proposal_id>"

urlpatterns = [
    path("accounts/<id:account_id>/two_person_rule", rule.TwoPersonRuleView.as_view()),
    path("zones/<id:zone_id>/drafts", proposals.DraftsView.as_view()),
    path("accounts/<id:account_id>/proposals", proposals.ProposalsView.as_view()),
    path(_PROPOSAL, proposals.ProposalView.as_view()),
    path(f"{_PROPOSAL}/edits", proposals.ProposedEditsView.as_view()),
    path(f"{_PROPOSAL}/unstage", proposals.UnstageView.as_view()),
    path(f"{_PROPOSAL}/publish", proposals.PublishView.as_view()),
    path(f"{_PROPOSAL}/challenge", proposals.ApprovalChallengeView.as_view()),
    path(f"{_PROPOSAL}/approve", proposals.ApproveView.as_view()),
    path(f"{_PROPOSAL}/reject", proposals.RejectView.as_view()),
]
