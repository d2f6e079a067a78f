from selvedge.firewall.kinds import settings

__all__ = ["settings"]
