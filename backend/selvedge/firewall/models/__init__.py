from selvedge.firewall.models.access import AccessRule
from selvedge.firewall.models.challenges import ChallengeKey
from selvedge.firewall.models.events import Logbook, SecurityEvent
from selvedge.firewall.models.managed import ManagedRelease
from selvedge.firewall.models.settings import FirewallSetting

__all__ = ["AccessRule", "ChallengeKey", "FirewallSetting", "Logbook", "ManagedRelease", "SecurityEvent"]
