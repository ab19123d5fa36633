"""Keeping a second writer out of a folder, also where its file system has no working locks.

A writer holds a *lease*: a file that names it, and that it touches every second. The lease is free
at once if its holder has died on this machine. From another machine, it must be seen to stay
untouched for a while.
"""

import contextlib
import os
import socket
import sys
import time
from pathlib import Path

import filelock
import psutil

from tracking.records import FolderError, WriteError

LEASE = ".lease"
LEASE_SECONDS = 30.0

_TOUCH_SECONDS = 1.0


def lease(path: Path) -> filelock.SoftFileLease:
    """A lock that works between machines, and that a killed holder doesn't keep."""
    return filelock.SoftFileLease(
        path,
        lease_duration=LEASE_SECONDS,
        heartbeat_interval=_TOUCH_SECONDS,
        thread_local=False,
    )


def holder(lease: filelock.SoftFileLease) -> str:
    """Who has it, as a remark in brackets."""
    return f" (process {owner.pid} on {owner.hostname})" if (owner := lease.owner) else ""


class Claim:
    """The right to write to a folder, from its making until `release`."""

    def __init__(self, root: Path) -> None:
        self._root, self._lease = root, lease(root.absolute() / LEASE)
        try:
            self._take()
        except filelock.Timeout:
            raise FolderError(
                f"Another xcslab is writing to {root}{holder(self._lease)}. "
                "Wait for it, or choose another output."
            ) from None

    @property
    def is_held(self) -> bool:
        """Whether it hasn't been released."""
        return self._lease.is_locked

    def check(self) -> None:
        """Raise if this process stood still for so long that another has taken the folder."""
        if self._lease.compromise:
            raise WriteError(
                f"This xcslab has lost its hold on {self._root}, and another may be writing there. "
                "What was recorded is safe; run the same command again."
            )

    def release(self) -> None:
        self._lease.release()

    def _take(self) -> None:
        with contextlib.suppress(filelock.Timeout):
            self._lease.acquire(timeout=_TOUCH_SECONDS)
            return
        seen, began, is_told = _touched(self._root), time.monotonic(), False

        def is_alive() -> bool:
            nonlocal is_told
            if not is_told and time.monotonic() - began > 3 * _TOUCH_SECONDS:
                is_told = True
                print(
                    f"The xcslab that wrote to {self._root} seems to have been killed. "
                    f"Waiting {LEASE_SECONDS:.0f} s to be sure.",
                    file=sys.stderr,
                )
            # One that Ctrl-Z has suspended touches nothing, and keeps its folder all the same.
            return _lives_here(self._lease) or _touched(self._root) not in (seen, None)

        self._lease.acquire(timeout=2 * LEASE_SECONDS, poll_interval=0.2, cancel_check=is_alive)


def is_claimed(root: Path) -> bool:
    """Whether a writer is at work there. One that was killed elsewhere counts for a while."""
    if time.time() - (_touched(root) or 0) > LEASE_SECONDS:
        return False
    return _lives_here(lease(root / LEASE)) is not False


def _lives_here(lease: filelock.SoftFileLease) -> bool | None:
    """Whether its holder is alive. None unless that is on this machine."""
    if not (owner := lease.owner) or owner.hostname != socket.gethostname():
        return None
    try:
        return psutil.Process(owner.pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _touched(root: Path) -> float | None:
    # NFS answers `stat` from its cache for up to a minute, but asks the server on `open`.
    try:
        with (root / LEASE).open("rb") as file:
            return os.fstat(file.fileno()).st_mtime
    except OSError:
        return None
