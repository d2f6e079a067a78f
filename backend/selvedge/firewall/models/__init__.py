from selvedge.firewall.models.managed import ManagedRelease

__all__ = ["ManagedRelease"]
