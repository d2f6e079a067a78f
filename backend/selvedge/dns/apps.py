from django.apps import AppConfig


class DnsConfig(AppConfig):
    name = "selvedge.dns"
    label = "dns"
    verbose_name = "DNS"
