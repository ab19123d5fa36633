"""Run trials of a results folder or a bundle again, and check that they repeat bit for bit.

  xcslab verify results/maze7
  xcslab verify paper.zip --all executor=ray

Nothing is written. The exit status is 1 if a trial differs or a file is damaged.
"""

from argparse import ArgumentParser, Namespace

import tracking
from experiments import data_files
from experiments.cli import options
from experiments.errors import Refused
from experiments.execution import verifying
from experiments.execution.executors import Executor
from experiments.sweep.composer import Composer
from experiments.text import counted, tell
from xcs import user_code

_MOST_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    options.add_folder(parser)
    parser.add_argument("overrides", nargs="*", metavar="executor=...", help="as for `xcslab run`")
    options.add_data(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--sample", type=int, default=20, metavar="N", help="how many; default: 20")
    which.add_argument("--all", action="store_true", help="every trial that is done")
    which.add_argument("--trial", action="append", metavar="ID", help="this one; may be repeated")
    parser.add_argument("--sample-seed", type=int, default=0, metavar="N", help="another sample")
    code = parser.add_mutually_exclusive_group()
    code.add_argument("--show-code", action="store_true", help="only print the code that it holds")
    code.add_argument("--run-code", action="store_true", help="let that code run")


def main(arguments: Namespace) -> int:
    for override in arguments.overrides:
        if not override.startswith(("executor=", "executor.")):
            raise Refused(f"{override}: only the executor can be set; the folder has the rest")
    if arguments.sample < 1:
        raise Refused(f"--sample: must be at least 1, not {arguments.sample}")
    where = Composer().sweep(arguments.overrides).executor
    with options.opened(arguments) as folder, Executor(where) as executor:
        if arguments.show_code:
            return _show_code(folder)
        data_files.supply([folder], arguments.data)
        chosen = _chosen(folder, arguments)
        if arguments.run_code:
            for configuration in {trial.configuration for trial in chosen}:
                user_code.trust(folder.spec(configuration))
        mismatches = verifying.verify(folder, chosen, executor)
    _explain(folder, mismatches)
    print(
        f"{len(chosen) - len(mismatches):,} of {counted(len(chosen), 'trial')} repeated exactly "
        f"({arguments.folder} has {folder.total().done:,} done)."
    )
    return 1 if mismatches or folder.damaged else 0


def _show_code(folder: tracking.Folder) -> int:
    specs = map(folder.spec, folder.configurations)
    found = dict.fromkeys(code for spec in specs for code in user_code.within(spec))
    for code in found:
        text = f"# The source of {code.name}\n{code.source or '# is imported from this machine.'}"
        text += "".join(f"\n# Its neighbour {path}\n{source}" for path, source in code.neighbours)
        # A terminal's control codes could hide a line.
        print("".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text))
    if not found:
        tell("It holds no code.")
    return 0


def _chosen(folder: tracking.Folder, arguments: Namespace) -> list[tracking.Trial]:
    if arguments.trial:
        named = {trial.id: trial for trial in map(folder.trial, arguments.trial)}
        for trial in named.values():
            if trial.error is not None:
                raise Refused(f"--trial: {trial.id} failed, so it has no result to compare")
        return list(named.values())
    done = [trial for trial in folder.trials() if trial.error is None]
    if not done:
        raise Refused(f"{arguments.folder} holds no trial that is done")
    if arguments.all:
        return done
    lacking = {key for key in folder.configurations if not data_files.is_whole(folder, key)}
    runnable = [trial for trial in done if trial.configuration not in lacking]
    if 0 < len(runnable) < len(done):
        left = counted(len(done) - len(runnable), "trial")
        print(f"The sample leaves out {left}, whose data must be given with --data.")
        done = runnable
    return verifying.sample(done, arguments.sample, arguments.sample_seed)


def _explain(folder: tracking.Folder, mismatches: list[verifying.Mismatch]) -> None:
    for trial, differences, causes in mismatches[:_MOST_LISTED]:
        print(f"Trial {trial.id} ({folder.label(trial.configuration)}, seed {trial.seed}) differs:")
        print(*(f"  {line}" for line in [*differences, *causes]), sep="\n")
    if len(mismatches) > _MOST_LISTED:
        print(f"{len(mismatches) - _MOST_LISTED:,} more differ.")
