from selvedge.firewall.kinds import events, settings

__all__ = ["events", "settings"]
