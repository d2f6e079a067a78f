"""What there are alerts for. Where Cloudflare has the same alert, the name is theirs."""

from typing import NamedTuple

from django.db import models

from selvedge.accounts.permissions import Permission


class AlertType(models.TextChoices):
    ORIGIN_UNREACHABLE = "real_origin_monitoring"
    POOL_HEALTH = "load_balancing_health_alert"
    ERRORS = "http_alert_origin_error"
    THREATS = "clickhouse_alert_fw_anomaly"
    DNS_FLOOD = "dos_attack_l4"
    CERTIFICATE = "certificate_expiry_alert"
    REFUSED = "change_refused_alert"
    APPROVAL = "change_approval_alert"


class About(NamedTuple):
    product: str
    display_name: str
    description: str
    # Needed to read such an alert, and to send it anywhere.
    permission: Permission
    # The one filter that narrows it.
    filter: str = "zones"


ABOUT = {
    AlertType.ORIGIN_UNREACHABLE: About(
        "Origins",
        "An origin is unreachable",
        "The edges answer a site's visitors with 52x errors, because they cannot reach its origin.",
        Permission.ANALYTICS_READ,
    ),
    AlertType.POOL_HEALTH: About(
        "Origins",
        "A pool's origin is down",
        "An origin in a load balancer's pool fails, or the pool has too few healthy ones.",
        Permission.POOLS_READ,
        filter="pool_id",
    ),
    AlertType.ERRORS: About(
        "Traffic",
        "A surge of errors",
        "Far more of a site's answers than usual are 5xx errors.",
        Permission.ANALYTICS_READ,
    ),
    AlertType.THREATS: About(
        "Traffic",
        "A surge of attacks",
        "The firewall blocks or challenges far more of a site's requests than usual.",
        Permission.ANALYTICS_READ,
    ),
    AlertType.DNS_FLOOD: About(
        "Traffic", "A DNS flood", "An edge is fending off a flood of queries for a site.", Permission.ANALYTICS_READ
    ),
    AlertType.CERTIFICATE: About(
        "SSL/TLS",
        "A certificate is near expiry",
        "A certificate that is in use is running out, and nothing has replaced it.",
        Permission.TLS_READ,
    ),
    AlertType.REFUSED: About(
        "Changes", "A change was refused", "A saved change is not live, because it was refused.", Permission.ZONE_READ
    ),
    AlertType.APPROVAL: About(
        "Changes",
        "A change awaits approval",
        "The two-person rule holds a change until another member approves it.",
        Permission.ZONE_READ,
    ),
}
