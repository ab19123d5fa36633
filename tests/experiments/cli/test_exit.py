"""Each trial runs a user's source anew, and a command exits without collecting its garbage."""

import subprocess
from pathlib import Path

from tests.support.own_files import write
from tests.support.sweeps import XCSLAB

LOGGING = """
    LOG = open("log.txt", "a")

    def size(rules):
        LOG.write("measured\\n")
        print("measured")
        return len(rules["fitness"])
"""


def test_a_file_that_a_users_code_leaves_open_gets_all_that_was_written(own_folder):
    measure = f"algorithm.own_measure={write('mine.py', LOGGING)}:size"
    words = ["run", "env=mux6", "problems=300", "seeds=3", "executor=inline", "tracking=none"]
    done = subprocess.run([XCSLAB, *words, measure], capture_output=True, text=True, check=True)
    written = (done.stdout + done.stderr).count("measured\n")
    assert Path("log.txt").read_text().count("measured\n") == written > 3
