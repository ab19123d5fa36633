"""Calls the command that a user typed, and turns its errors into a message and an exit status."""

import argparse
import faulthandler
import importlib
import os
import re
import signal
import sys
from collections.abc import Sequence

from experiments.cli.catalogue import COMMANDS
from experiments.errors import FAILED, INTERRUPTED, PIPE_CLOSED, REFUSED, Refused
from experiments.text import prepare_output
from tracking import FolderError, TrackingError, WriteError, collector
from tracking.addresses import public_command, without_secrets
from xcs.settings.declare import SettingError, suggestion

# The commands and options whose output is CSV, YAML or a script.
_FOR_PROGRAMS = {"table", "predict", "csv", "cfg", "package", "print"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if argv is None:  # The process is ours.
        if sys.getfilesystemencoding() == "ascii":
            _restart_in_utf8()
        collector.spare_imports()
        # Arrow's own allocator keeps 20 MB more, here and in each process that this one starts.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    prepare_output(for_programs=False)
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would report the closed pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt as interrupt:
        return _complain(str(interrupt) or "interrupted", INTERRUPTED)
    except (WriteError, TrackingError, OSError) as error:
        return _complain(error, FAILED)
    except (Refused, SettingError, FolderError) as error:
        return _complain(without_secrets(str(error)), REFUSED)
    return status


def _restart_in_utf8() -> None:
    """An ASCII locale garbles arguments and files' names, and Python reads it only as it starts."""
    variables = {"PYTHONIOENCODING": sys.stdout.encoding, "PYTHONUTF8": "1"}
    os.execve(
        sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]], os.environ | variables
    )


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else "--help"
    if name in ("-h", "--help"):
        print(_overview())
        return 0
    if name == "--version":
        from importlib.metadata import version

        print("xcslab", version("xcslab"))
        return 0
    if name not in COMMANDS:
        hint = suggestion(name, COMMANDS) or "; `xcslab --help` lists them"
        raise Refused(f"{name!r} is no command{hint}")

    command = importlib.import_module(f"experiments.cli.commands.{name}")
    parser = argparse.ArgumentParser(
        prog=f"xcslab {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    arguments, unknown = parser.parse_known_intermixed_args(argv[1:])
    if unknown:
        # After an option that it doesn't know, argparse leaves valid arguments over too.
        options = [word.partition("=")[0] for word in unknown if word.startswith("-")]
        hint = (
            suggestion(options[0], re.findall(r"--[\w-]+", parser.format_help()), 0.7)
            if options
            else ""
        )
        parser.error(
            f"unrecognized arguments: {' '.join(options or public_command(unknown))}{hint}"
        )
    prepare_output(any(word == name or getattr(arguments, word, None) for word in _FOR_PROGRAMS))
    arguments.command_line = ["xcslab", *public_command(argv)]
    if sys.__stderr__:  # With executor=inline, a crash in a user's code ends this process.
        faulthandler.enable(sys.__stderr__)
    # A scheduler's SIGTERM then unwinds as Ctrl-C does, closing whatever is open.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(command.main(arguments))
    finally:
        signal.signal(signal.SIGTERM, previous)


def _overview() -> str:
    commands = "\n".join(f"  {name:<10} {purpose}" for name, purpose in COMMANDS.items())
    return (
        "usage: xcslab COMMAND ...\n\n"
        "Experiments with XCS learning classifier systems.\n\n"
        f"{commands}\n\n"
        "Try `xcslab run algorithm=xcs env=mux11 seeds=10`, or `xcslab COMMAND --help`.\n"
        "Exit status: 0 done, 1 a trial or a check failed, 2 refused input."
    )


def _complain(problem: object, status: int) -> int:
    print(f"xcslab: {problem}", file=sys.stderr)
    return status
