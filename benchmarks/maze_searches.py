"""Search for the optima of published mazes, and keep the results in xcs/mazes/long_searches.json.

    python benchmarks/maze_searches.py mazef9 mazee1 mazee2 mazee3 woods7 --seconds 20

Each search starts from what the record holds, so a longer one can only improve it.
The row of mazee2 with six bits comes from no search: `xcsm_evidence` learns that policy.
"""

import argparse
import time

from xcs.mazes import long_searches
from xcs.mazes.grid import Grid
from xcs.mazes.long_searches import Searched
from xcs.mazes.published import PUBLISHED
from xcs.mazes.search import Search

# The register's bits, and whether it is written only when the sensation changes.
REGISTERS = [(0, False), (1, False), (1, True), (2, False), (2, True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mazes", nargs="+", choices=PUBLISHED, metavar="MAZE")
    parser.add_argument("--seconds", type=float, default=20.0, help="for each register")
    arguments = parser.parse_args()
    record = long_searches.recorded()
    for name in arguments.mazes:
        searches = record.setdefault(name, {})
        for bits, on_change in REGISTERS:
            found = long_searches.known(searches, bits, on_change)
            if found.low < found.best and found.seconds < arguments.seconds:
                search = Search(Grid(PUBLISHED[name]), 2**bits, on_change)
                low, best = search.run(found.best, time.monotonic() + arguments.seconds)
                found = found.joined(Searched(low, best, arguments.seconds))
            searches[bits, on_change] = found
            long_searches.RECORD.write_text(long_searches.as_record(record), "utf-8")
            print(name, f"{bits=} {on_change=}", found, flush=True)


if __name__ == "__main__":
    main()
