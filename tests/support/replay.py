"""Follow a learner through a problem with the slow reference, and check all that isn't chance.

The reference takes the random choices from `trace()`: the actions, and which rules came and went.
A trace doesn't order those within a step, so the check ends where that order would matter.
"""

import collections
import contextlib
import copy

from pytest import approx

from tests.support import reference
from tests.support.staging import ESTIMATES, agent_of, as_rules, rules_of

Pending = collections.namedtuple("Pending", "members reward value was_best")


class OrderUnknown(Exception):
    pass


def check_next_problem(learner):
    """Train on one problem. Gives a count of each thing that was checked."""
    replay, steps, before = Replay(learner), learner.trace(), learner.summary()
    after = learner.train(1).summary()
    with contextlib.suppress(OrderUnknown):
        for number, step in enumerate(steps, 1):
            replay.step(step, is_last=number == len(steps))
        assert rules_of(learner) == replay.rules
        for count in ("ga_runs", "specifications"):
            assert after[count] - before[count] == replay.checked[count]
        assert (after["coverings"] > before["coverings"]) == (replay.checked["coverings"] > 0)
        replay.checked["problems"] += 1
    return replay.checked


class Replay:
    def __init__(self, learner):
        self.p, self.env = learner.parameters, learner.environment
        self.rules = rules_of(learner)
        self.time = agent_of(learner).population.time
        self.register = "0" * self.p.memory_bits
        self.previous = None
        self.pending = []
        self.checked = collections.Counter()

    def step(self, step, is_last):
        self.explore, self.has_discovered = step["explore"], False
        self.time += self.explore or self.p.ga_clock == "all_steps"
        self.outcome = {number: copy.copy(rule) for number, rule in self.rules.items()}
        self.outcome |= as_rules(step["added"]) | as_rules(step["updated"])
        for number in step["removed"]["rule"]:
            self.outcome.pop(number, None)
        match_set = self.match(step)
        self.pending.append(self.choose(step, match_set))
        # Only food pays in a maze.
        terminated = is_last and (not self.env.multi_step or step["reward"] > 0)
        is_single_step = terminated and self.previous is None
        if self.p.deletion_niche == "match_set" and self.updates(is_single_step):
            reference.estimate_match_set_size(self.alive(match_set), self.p)
        self.pay(terminated, is_last)
        if self.explore and self.p.ga_niche == "match_set":
            self.maybe_run_ga(match_set)
        self.compare_and_adopt()
        self.previous = step

    def alive(self, numbers):
        if self.has_discovered:
            raise OrderUnknown
        return [self.rules[number] for number in numbers if number in self.rules]

    def scan(self, bits):
        return [n for n, rule in self.rules.items() if reference.matches(rule.condition, bits)]

    def match(self, step):
        if self.previous and (
            self.p.register_write == "always" or step["input"] != self.previous["input"]
        ):
            self.register = reference.written(self.register, self.previous["internal_action"])
        assert step["register"] == self.register
        bits, shown = step["input"] + self.register, as_rules(step["match_set"])
        if reference.needs_covering(self.alive(self.scan(bits)), self.rules.values(), self.p):
            self.adopt_covering(shown)
        assert self.scan(bits) == list(shown)
        return list(shown)

    def adopt_covering(self, shown):
        self.checked["coverings"] += 1
        if not (self.p.ga or self.p.specify or self.p.action_set_subsumption):
            self.rules = {n: rule for n, rule in self.rules.items() if n in self.outcome}
            for number, rule in self.rules.items():
                rule.numerosity = self.outcome[number].numerosity
        elif reference.size(self.rules.values()) + len(shown) > self.p.population_size:
            raise OrderUnknown
        for number, rule in shown.items():
            rule.time_stamp = self.time
            self.rules.setdefault(number, rule).numerosity = rule.numerosity

    def choose(self, step, match_set):
        shown = step["prediction_array"]
        internal = shown.get("internal_action", [""] * len(shown["action"]))
        pairs = list(zip(shown["action"].tolist(), map(str, internal), strict=True))
        predictions = dict(zip(pairs, shown["prediction"], strict=True))
        merits = dict(zip(pairs, shown["merit"], strict=True))
        assert predictions == approx(reference.prediction_array(self.alive(match_set)))
        errors = reference.prediction_array(self.alive(match_set), "prediction_error")
        bonus = self.p.optimism * self.env.payoff_range
        assert merits == approx({pair: predictions[pair] + bonus * errors[pair] for pair in pairs})

        chosen = step["action"], step["internal_action"]
        best = [pair for pair in pairs if merits[pair] == max(merits.values())]
        assert chosen in (pairs if self.explore else best)
        if self.p.hierarchical_exploration:
            assert chosen[1] in {pair[1] for pair in best}
        members = [number for number in match_set if self.rules[number].pair == chosen]
        return Pending(members, step["reward"], predictions[best[0]], chosen in best)

    def pay(self, terminated, is_last):
        is_cut = self.p.cut_traces and not self.pending[-1].was_best
        if self.p.trace_decay and not (is_last or is_cut):
            return
        for number in range(len(self.pending) - (not terminated)):
            members = self.pending[number].members
            if self.updates(number == len(self.pending) - 1):
                action_set = self.alive(members)
                payoff = self.payoff(number, terminated)
                reference.reinforce(action_set, payoff, self.env.payoff_range, self.p)
                self.checked["updates"] += 1
                self.checked["lost_members"] += len(members) - len(action_set)
                if self.p.action_set_subsumption:
                    self.subsume(members)
            if self.explore:
                self.discover(members)
        del self.pending[:-1]

    def payoff(self, number, terminated):
        """Watkins's Q(λ) return, which for λ = 0 is Wilson's P."""
        step, *later = self.pending[number:]
        if not later:
            return step.reward
        is_known = terminated or len(later) > 1
        ahead = later[0].value
        if is_known and (later[0].was_best or not self.p.cut_traces):
            decay = self.p.trace_decay
            ahead = (1 - decay) * ahead + decay * self.payoff(number + 1, terminated)
        return step.reward + self.p.gamma * ahead

    def updates(self, is_final_set):
        wanted = {"all": True, "previous": not is_final_set, "none": False}
        return self.explore or wanted[self.p.exploit_updates]

    def subsume(self, members):
        able = [rule for rule in self.alive(members) if reference.could_subsume(rule, self.p)]
        able.sort(key=lambda rule: -rule.generality)
        if len(able) > 1 and able[0].generality == able[1].generality:
            raise OrderUnknown
        for number in [number for number in members if able and number in self.rules]:
            if reference.is_more_general(able[0].condition, self.rules[number].condition):
                able[0].numerosity += self.rules.pop(number).numerosity
                self.checked["subsumptions"] += 1

    def discover(self, members):
        action_set = self.p.specify and self.alive(members)
        if action_set and reference.specify_is_due(action_set, self.rules.values(), self.p):
            self.checked["specifications"] += 1
            self.has_discovered = True
        if self.p.ga_niche == "action_set":
            self.maybe_run_ga(members)

    def maybe_run_ga(self, members):
        if self.p.ga and reference.ga_is_due(self.alive(members), self.time, self.p):
            for rule in self.alive(members) if self.p.ga_restamps else ():
                rule.time_stamp = self.time
            self.checked["ga_runs"] += 1
            self.has_discovered = True

    def compare_and_adopt(self):
        assert self.has_discovered or list(self.outcome) == list(self.rules)
        for number, rule in self.outcome.items():
            expected = self.rules.get(number)
            rule.time_stamp = expected.time_stamp if expected else self.time
            rule.matches = expected.matches if expected else 0
            if expected and rule != expected:
                for name in set(ESTIMATES) - ({"numerosity"} if self.has_discovered else set()):
                    assert getattr(rule, name) == approx(getattr(expected, name), 1e-9, 1e-9), name
        self.rules = self.outcome
