from typing import Any

from django.core.management.base import BaseCommand

from selvedge.monitoring.exposition import metrics_text


class Command(BaseCommand):
    help = "Prints the control plane's metrics, as GET /metrics gives them."

    def handle(self, *arguments: Any, **options: Any) -> None:
        self.stdout.write(metrics_text().decode(), ending="")
