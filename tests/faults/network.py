"""Five namespaces: the control plane, three edges, and an Internet that holds the visitors and the origin."""

from contextlib import contextmanager

from tests.support.namespaces import Namespace

# All from the range for benchmarks (RFC 2544). Nothing routes out of any namespace.
INTERNET = "198.18.1.0/24"
ORIGIN = "198.18.1.100"


class Host:
    """An edge's machine. One cable leads to the Internet, and another to the control plane."""

    def __init__(self, number, internet, control):
        self.namespace = Namespace()
        self.public_address, self.control_address = f"198.18.1.{number}", f"198.19.{number}.2"
        self.namespace.ip("link set lo up")
        self._cables = {"public": internet, "control": control}
        self._far_end = f"edge{number}"
        for cable, address in (("public", self.public_address), ("control", self.control_address)):
            self.namespace.ip(
                f"link add {cable} type veth peer name {self._far_end} netns {self._cables[cable].path}",
                f"address add {address}/24 dev {cable}",
                f"link set {cable} up",
            )
        internet.ip(f"link set {self._far_end} master switch up")
        control.ip(f"address add 198.19.{number}.1/24 dev {self._far_end}", f"link set {self._far_end} up")

    @contextmanager
    def cut(self, cable):
        """Packets vanish both ways. Neither end is told, as one would be if its interface went down."""
        ends = ((self.namespace, cable), (self._cables[cable], self._far_end))
        for namespace, interface in ends:
            namespace.run("tc", "qdisc", "add", "dev", interface, "root", "pfifo", "limit", "0")
        try:
            yield
        finally:
            for namespace, interface in ends:
                namespace.run("tc", "qdisc", "delete", "dev", interface, "root")


class Network:
    def __init__(self, edges):
        self.control, self.internet = Namespace(), Namespace()
        self.control.ip("link set lo up")
        self.internet.ip(
            "link set lo up", "link add switch type bridge", f"address add {ORIGIN}/24 dev switch", "link set switch up"
        )
        self.hosts = [Host(number, self.internet, self.control) for number in range(1, edges + 1)]

    def close(self):
        for namespace in (self.control, self.internet, *(host.namespace for host in self.hosts)):
            namespace.close()
