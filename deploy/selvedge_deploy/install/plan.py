"""What the operator asked for, which later runs remember, and the settings that follow from it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from ipaddress import ip_address
from typing import Self

from selvedge_deploy.errors import StackError
from selvedge_deploy.install import layout
from selvedge_deploy.ports import endpoint

EDGE_PORTS = {"--dns": 53, "--http": 80, "--https": 443}


@dataclass(frozen=True)
class Plan:
    domain: str
    preview_domain: str = ""
    email: str = ""
    # Where visitors reach the machine, and its own addresses that they arrive at. The two differ behind NAT.
    public: list[str] = field(default_factory=list)
    listening: list[str] = field(default_factory=list)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls(**json.loads(layout.PLAN.read_bytes()))
        except (ValueError, TypeError) as error:
            raise StackError(f"{layout.PLAN} is damaged: {error}") from None

    def save(self) -> None:
        layout.write_for_service(layout.PLAN, json.dumps(asdict(self), indent=2) + "\n")

    def placed(self, own_addresses: Sequence[str]) -> Self:
        """The edge names each address, since systemd-resolved holds port 53 on one of the machine's."""
        public = self.public or [address for address in own_addresses if ip_address(address).is_global]
        if not public:
            raise StackError("This machine has no public address. Name the one that leads to it with --address.")
        listening = []
        for address in public:
            alike = [own for own in own_addresses if (":" in own) == (":" in address)]
            if not alike:
                raise StackError(f"{address} cannot lead here: this machine has no address of its family.")
            listening += [address] if address in alike else alike
        return replace(self, public=public, listening=list(dict.fromkeys(listening)))

    @property
    def dashboard_url(self) -> str:
        return f"https://dash.{self.domain}"

    @property
    def preview_url(self) -> str:
        return f"https://*.{self.preview_domain}" if self.preview_domain else ""

    @property
    def operator_email(self) -> str:
        return self.email or f"operator@{self.domain}"

    def settings(self, database_port: int) -> dict[str, str]:
        return {
            "SELVEDGE_URL": self.dashboard_url,
            "SELVEDGE_PLATFORM_ZONE": self.domain,
            "SELVEDGE_PREVIEW_URL": self.preview_url,
            "SELVEDGE_DASHBOARD_PORT": str(layout.API_PORT),
            "SELVEDGE_DATABASE_URL": f"postgresql://{layout.ROLE}@127.0.0.1:{database_port}/{layout.DATABASE}",
            "SELVEDGE_REDIS_URL": f"unix://{layout.REDIS_SOCKET}",
            "SELVEDGE_WRAPPING_KEY_FILE": str(layout.STATE / "wrapping.key"),
            "SELVEDGE_EDGE_BINARY": str(layout.EDGE_BINARY),
            "SELVEDGE_OWN_RANGES": ",".join(dict.fromkeys([*self.public, *self.listening])),
            "SELVEDGE_RESERVED_PORTS": f"{layout.API_PORT},{layout.CONTROL_PORT},{database_port}",
            "SELVEDGE_ACME_EMAIL": self.email,
            "SELVEDGE_LOG_FORMAT": "json",
        }

    def edge_flags(self) -> str:
        sockets = (f"{flag} {endpoint(own, port)}" for own in self.listening for flag, port in EDGE_PORTS.items())
        local = f"--control 127.0.0.1:{layout.CONTROL_PORT} --dashboard-port {layout.API_PORT}"
        return f"--name {layout.EDGE_NAME} {' '.join(sockets)} {local}"
