"""Runs a program with some system calls refused: without.py NAME,... PROGRAM ARG..."""

import ctypes
import os
import platform
import struct
import sys

NUMBERS = {"unshare": 272 if platform.machine() == "x86_64" else 97, "landlock": 444}
LOAD_NUMBER, SKIP_UNLESS_EQUAL, RETURN = 0x20, 0x15, 0x06
EPERM, ALLOW = 0x50001, 0x7FFF0000
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, MODE_FILTER = 22, 38, 2

steps = [(LOAD_NUMBER, 0, 0, 0)]
for name in sys.argv[1].split(","):
    steps += [(SKIP_UNLESS_EQUAL, 0, 1, NUMBERS[name]), (RETURN, 0, 0, EPERM)]
steps.append((RETURN, 0, 0, ALLOW))
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
libc = ctypes.CDLL(None)
assert libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
assert libc.prctl(PR_SET_SECCOMP, MODE_FILTER, program, 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
