from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from selvedge.alerts.models import Delivery


def due_deliveries() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_on__lte=timezone.now())


def organizations_with_due_alerts() -> list[UUID]:
    return list(due_deliveries().values_list("organization_id", flat=True).distinct())
