from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class ChangesConfig(AppConfig):
    name = "selvedge.changes"

    def ready(self) -> None:
        autodiscover_modules("kinds")
