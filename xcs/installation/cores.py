"""How many cores this process may use. Ray would count the machine's."""

import os


def usable_cores() -> int:
    """The least of the affinity mask, a container's quota and Slurm's allocation."""
    import loky

    slurm = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    cores: int = loky.cpu_count()
    return min(cores, int(slurm or cores))
