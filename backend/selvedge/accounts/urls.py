from selvedge.accounts.views import factors, passwords, progress, sessions
from selvedge.api.routing import path

urlpatterns = [
    path("session", sessions.SessionView.as_view()),
    path("session/passkey", sessions.PasskeyView.as_view()),
    path("session/passkey/challenge", sessions.PasskeyChallengeView.as_view()),
    path("session/second_factor", sessions.SecondFactorView.as_view()),
    path("session/second_factor/challenge", sessions.SecondFactorChallengeView.as_view()),
    path("session/proof", sessions.ProofView.as_view()),
    path("session/proof/challenge", sessions.ProofChallengeView.as_view()),
    path("progress/<id:work_id>", progress.ProgressView.as_view()),
    path("user/sign_ins", sessions.SignInsView.as_view()),
    path("user/sign_ins/<id:sign_in_id>", sessions.SignInView.as_view()),
    path("password_reset/link", passwords.ResetLinkView.as_view()),
    path("user/password", passwords.PasswordView.as_view()),
    path("user/verification", passwords.VerificationView.as_view()),
    path("user/verification/link", passwords.VerificationLinkView.as_view()),
    path("user/factors", factors.FactorsView.as_view()),
    path("user/security_keys", factors.SecurityKeysView.as_view()),
    path("user/security_keys/challenge", factors.EnrolmentChallengeView.as_view()),
    path("user/security_keys/<id:key_id>", factors.SecurityKeyView.as_view()),
    path("user/totp", factors.TotpView.as_view()),
    path("user/totp/seed", factors.TotpSeedView.as_view()),
    path("user/recovery_codes", factors.RecoveryCodesView.as_view()),
]
