"""The tutorial's commands, run in order, print what its page shows."""

import re
import shlex
from pathlib import Path

from matplotlib.image import imread

from tests.support.paths import DOCS

PAGE = (DOCS / "tutorial.md").read_text("utf-8")
COMMAND_AND_OUTPUT = re.compile(r"^```sh\nxcslab ([^`]*)```\n\n```text\n(.*?)^```", re.M | re.S)
# These come only on a machine's first run, or when it is slow.
WAITING = re.compile(r"^(Compil(ing|ed) | *\d+%  ).*\n", re.M)
TIME = re.compile(r"done in [\d.,]+ \w+")


def without_times(text):
    return TIME.sub("done in TIME", WAITING.sub("", text))


def test_every_command_is_shown_with_its_output():
    assert len(COMMAND_AND_OUTPUT.findall(PAGE)) == len(re.findall(r"^xcslab ", PAGE, re.M)) > 0


def test_the_commands_print_what_is_shown_and_make_the_figure(xcslab, own_folder):
    for command, shown in COMMAND_AND_OUTPUT.findall(PAGE):
        words = shlex.split(command.replace("\\\n", ""))
        # On a slow machine the default executor would start Ray, for the same results.
        status, out, err = xcslab(*words, *["executor=inline"] * (words[0] == "run"))
        assert status == 0, err
        assert without_times(err + out) == without_times(shown), command

    [folder] = re.findall(r"`(results/\S+/report)`", PAGE)
    figure = Path(folder, "answer.png")
    assert imread(figure).std() > 0
    assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
