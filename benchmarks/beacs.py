"""The published results of BEACS, an anticipatory classifier system by Orhand and others.

They come from its authors' raw data, in the repository RomainOr/Reasoning-with-ALCS. None of them
was measured here.
"""

CREDIT = "BEACS (Orhand and others), from the raw data in RomainOr/Reasoning-with-ALCS"
CAVEATS = (
    "Each figure is the mean steps of its exploit problems over 30 runs, probably after 5,000 "
    "explore problems. Its starts were sampled, so a figure can lie under the optimum."
)
STEPS = {
    "woods101": 3.17,
    "woods101half": 3.25,
    "woods102": 3.77,
    "maze7": 4.32,
    "maze10": 9.74,
    "littman57": 5.62,
    "littman89": 3.90,
    "mazef1": 1.80,
    "mazef2": 2.50,
    "mazef3": 3.40,
    "mazef4": 4.51,
    "woods100": 2.31,
    "mazea": 4.23,
    "mazeb": 3.98,
    "mazed": 2.77,
    "mazee1": 3.49,
    "mazee2": 4.33,
    "miyazakia": 3.31,
    "miyazakib": 5.19,
    "cassandra4x4": 2.41,
}
