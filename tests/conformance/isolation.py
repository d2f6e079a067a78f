"""A network that has only loopback. Even with `--nodns`, testssl.sh has OpenSSL look up a name to probe it."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1

_libc = ctypes.CDLL(None, use_errno=True)


def isolate(folder, host):
    """For this process, which must have no threads, and all that it starts. `host` is the one name that resolves."""
    user, group = os.geteuid(), os.getegid()
    _require(_libc.unshare(CLONE_NEWNS | CLONE_NEWNET | (CLONE_NEWUSER if user else 0)), "make namespaces")
    if user:
        for name, text in {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}.items():
            Path("/proc/self", name).write_text(text)
    _mount(b"none", b"/", MS_REC | MS_PRIVATE)
    for name, text in {"hosts": f"127.0.0.1 localhost {host}\n", "nsswitch.conf": "hosts: files\n"}.items():
        (folder / name).write_text(text)
        _mount(bytes(folder / name), bytes(Path("/etc", name)), MS_BIND)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def _mount(source, target, flags):
    _require(_libc.mount(source, target, None, ctypes.c_ulong(flags), None), f"mount {target.decode()}")


def _require(result, what):
    if result != 0:
        cause = os.strerror(ctypes.get_errno())
        sys.exit(f"These checks run only in a network of their own, and cannot {what}: {cause}")
