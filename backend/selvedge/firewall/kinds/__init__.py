from selvedge.firewall.kinds import access, events, phases, settings

__all__ = ["access", "events", "phases", "settings"]
