"""A Debian machine with a real systemd: this one's files under an overlay, and a network that has only loopback."""

import os
import secrets
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.namespaces import Namespace
from tests.support.stack import descendants, name_of
from tests.support.waiting import wait_for

# In a mount namespace of its own, so that nothing stays behind. None of this machine's own services starts.
BOOT = """
    folder=$1 && shift
    for group; do echo $$ >"$group/cgroup.procs"; done
    mount -t tmpfs tmpfs "$folder"
    mount -t tmpfs tmpfs /run
    cd "$folder" && mkdir upper work root
    mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
    rm -rf root/etc/systemd/system/* root/etc/machine-id root/etc/fstab root/etc/resolv.conf root/usr/sbin/policy-rc.d
    echo "nameserver 127.0.0.1" >root/etc/resolv.conf
    systemd-machine-id-setup --root=root
    exec systemd-nspawn --directory=root --boot --register=no --keep-unit --console=pipe --hostname=machine \\
        --resolv-conf=off --timezone=off --link-journal=no \\
        --capability=CAP_NET_ADMIN,CAP_BPF,CAP_PERFMON \\
        --system-call-filter='bpf landlock_create_ruleset landlock_add_rule landlock_restrict_self' \\
        systemd.unit=basic.target systemd.mask=systemd-sysctl.service systemd.mask=systemd-binfmt.service
"""
HIERARCHIES = [Path("/sys/fs/cgroup", name) for name in ("", "unified", "systemd")]
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Machine:
    """Needs root. Its files are at `path(…)`, and sockets made within `network.entered()` reach its loopback."""

    def __init__(self, folder):
        self._folder = folder
        self._undo = ExitStack()

    def __enter__(self):
        with ExitStack() as undo:
            self.network = Namespace()
            undo.callback(self.network.close)
            self.network.ip("link set lo up")
            name = f"selvedge-{secrets.token_hex(4)}"
            groups = [root / name for root in HIERARCHIES if (root / "cgroup.procs").exists()]
            for group in groups:
                group.mkdir()
                undo.callback(_remove_group, group)
            (self._folder / "mounts").mkdir()
            command = ["unshare", "--mount", "sh", "-ec", BOOT, "boot", self._folder / "mounts", *groups]
            log = self._folder / "console.log"
            with self.network.entered(), log.open("w") as output:
                self._nspawn = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env={"PATH": PATH}
                )
            undo.callback(self._switch_off)
            self.pid = wait_for(lambda: self._find_init(log), "systemd to start")
            wait_for(lambda: self.attempt("systemctl", "is-active", "basic.target").returncode == 0, "the boot")
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        with self._undo:
            (self._folder / "journal.log").write_text(self.journal())

    def path(self, path):
        return Path(f"/proc/{self.pid}/root{path}")

    def attempt(self, *command, text=""):
        entering = ["nsenter", f"--target={self.pid}", "--all", "--root", "--wd", *map(str, command)]
        return subprocess.run(entering, input=text, capture_output=True, text=True, env={"PATH": PATH}, check=False)

    def run(self, *command, text=""):
        done = self.attempt(*command, text=text)
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}{self.journal()}"
        return done.stdout

    def journal(self):
        return self.attempt("journalctl", "--lines=200", "--no-pager").stdout

    def _find_init(self, log):
        assert self._nspawn.poll() is None, log.read_text()
        return next((pid for pid in descendants(self._nspawn.pid) if name_of(pid) == "systemd"), None)

    def _switch_off(self):
        if init := next(iter(descendants(self._nspawn.pid)), None):
            os.kill(init, signal.SIGKILL)
        self._nspawn.wait()


def _remove_group(group):
    wait_for(lambda: not any(each.read_text() for each in group.rglob("cgroup.procs")), "the machine to be empty")
    for folder, _, _ in os.walk(group, topdown=False):
        Path(folder).rmdir()
