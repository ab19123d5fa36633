"""Rules that weigh their own evidence. Begin with `weighing.py`.

Each rule tests whether an input that it ignores explains its payoff. If one does, the rule splits
on it. If none does, the rule is *settled*: as accurate as a rule there can be, however noisy its
payoff. docs/results/evidence.md has an example, and says what each part is good for.
"""
