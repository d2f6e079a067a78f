from selvedge.api.routing import path
from selvedge.rollouts.views import rollouts, switches

urlpatterns = [
    path("operator/rollout_plan", rollouts.PlanView.as_view()),
    path("operator/rollouts", rollouts.RolloutsView.as_view()),
    path("operator/rollouts/<id:rollout_id>", rollouts.RolloutView.as_view()),
    path("operator/rollouts/<id:rollout_id>/promote", rollouts.PromotionView.as_view()),
    path("operator/rollouts/<id:rollout_id>/revert", rollouts.ReversionView.as_view()),
    path("operator/rollouts/<id:rollout_id>/retry", rollouts.RetryView.as_view()),
    path("operator/edge_modules", switches.ModulesView.as_view()),
    path("operator/off_switches", switches.SwitchesView.as_view()),
    path("operator/off_switches/<id:switch_id>", switches.SwitchView.as_view()),
]
