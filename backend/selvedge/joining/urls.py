from selvedge.api.routing import path
from selvedge.joining.views import edge, operator

urlpatterns = [
    path("joining", edge.JoiningView.as_view()),
    path("joining/status", edge.JoiningStatusView.as_view()),
    path("operator/edge_invitations", operator.EdgeInvitationsView.as_view()),
    path("operator/edge_invitations/<id:invitation_id>", operator.EdgeInvitationView.as_view()),
    path("operator/edges/<id:edge_id>/revoke", operator.RevokeEdgeView.as_view()),
    path("operator/edge_revocations", operator.EdgeRevocationsView.as_view()),
]
