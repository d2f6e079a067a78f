from selvedge.zones.views.base import ZoneScopedView

__all__ = ["ZoneScopedView"]
