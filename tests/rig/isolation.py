"""Cuts the network off, so that an agent reaches nothing but the scripted model."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

from .script import RigError


def enter_network_namespace() -> None:
    """Start the rig again in a new network namespace; return if that is refused."""
    unshare = shutil.which("unshare")
    if unshare is None:
        return
    root = str(Path(__file__).resolve().parents[2])
    for flags in (["--net"], ["--map-root-user", "--net"]):
        if subprocess.run([unshare, *flags, "true"], capture_output=True).returncode == 0:
            again = [sys.executable, "-B", "-m", "tests.rig", "--in-namespace", *sys.argv[1:]]
            os.execve(unshare, [unshare, *flags, *again], {"PYTHONPATH": root})


def bring_loopback_up() -> None:
    get_flags, set_flags, up = 0x8913, 0x8914, 0x1  # SIOCGIFFLAGS, SIOCSIFFLAGS, IFF_UP
    ifreq = struct.Struct("16sH22x")
    with socket.socket() as sock:
        _, flags = ifreq.unpack(fcntl.ioctl(sock, get_flags, ifreq.pack(b"lo", 0)))
        fcntl.ioctl(sock, set_flags, ifreq.pack(b"lo", flags | up))


def isolate(in_namespace: bool, required: bool) -> bool:
    """Cut the network off if possible, and say whether it is."""
    if in_namespace:
        bring_loopback_up()
        return True
    enter_network_namespace()
    problem = "cannot create a network namespace (unshare is missing or not permitted)"
    if required:
        raise RigError(problem)
    print(
        f"rig: {problem}; running WITHOUT network isolation. Proxy variables point "
        "at the mock, which forwards nothing, but an agent may ignore them.",
        file=sys.stderr,
    )
    return False
