"""The exceptions that a sweep raises, and the exit statuses of a command."""

from typing import Any

from tracking.addresses import without_secrets

FAILED, REFUSED = 1, 2
# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


class Refused(ValueError):
    """Input that can't be used. The command line prints the message alone, and exits with 2."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class TrialsFailed(RuntimeError):
    """Some trials of a sweep failed. `results` has them all, the finished ones too."""

    def __init__(self, message: str, results: Any = None) -> None:
        super().__init__(message)
        self.results = results
