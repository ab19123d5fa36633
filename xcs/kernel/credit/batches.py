"""Updating a set four rules at a time. It gives the same bits as `reinforcement.py`.

For an action set, that file's five passes become two. The first does all that needs no sum over
the set, and the second the rest. Between them the rules wait in batches (see `rules/batch.py`).
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import standard
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.quads import lanes, quad, total
from xcs.kernel.compiler.structs import FloatTable
from xcs.kernel.credit import accuracy, reinforcement
from xcs.kernel.credit.reinforcement import estimate_set_size, note_match, update_fitness
from xcs.kernel.population.deletion import issue_batch_tickets
from xcs.kernel.population.population import Population, sums_of
from xcs.kernel.rules.batch import (
    Batch,
    add_in_turn,
    batch_at,
    fetch,
    fetch_matches,
    fill_up,
    put_back,
    put_back_matches,
    slots_of,
    spare_batch,
)
from xcs.kernel.rules.rule import MOST_EXPERIENCE, TINY, RuleSet

_update, _accuracy = standard(reinforcement.update), standard(accuracy.accuracy)


@jit
def reinforce_in_batches(
    population: Population,
    action_set: RuleSet,
    payoff: float,
    batches: FloatTable,
    settings: Settings,
) -> None:
    rules = population.rules
    n_batches = fill_up(action_set, rules)
    per_fitness = 1 / sums_of(rules, action_set).fitness if settings.gradient_descent else 1.0
    copies = was = now = quad(0.0, 0.0, 0.0, 0.0)
    for number in range(n_batches):
        batch = batch_at(batches, number)
        fetch(batch, rules, slots_of(action_set, number))
        n = batch.numerosity
        predictions, errors = n * batch.prediction, n * batch.prediction_error
        batch.experience = min(batch.experience + 1, MOST_EXPERIENCE)
        if settings.update_order == "fitness_first":
            _weigh(batch, settings)
        if not settings.n_terms:
            _update(batch, payoff, batch.fitness * per_fitness, settings)
        if settings.update_order != "fitness_first":
            _weigh(batch, settings)
        was = add_in_turn(was, batch.fitness, predictions, errors, batch.weight)
        copies += n

    size, total_accuracy = total(copies), lanes(was)[3]
    for number in range(n_batches):
        batch, slots = batch_at(batches, number), slots_of(action_set, number)
        n = batch.numerosity
        estimate_set_size(batch, size, settings)
        update_fitness(batch, batch.weight * (1 / total_accuracy), settings)
        batch.fitness = where(n > 0, batch.fitness, 0.0)  # The blank must stay blank.
        now = add_in_turn(now, batch.fitness, n * batch.prediction, n * batch.prediction_error, n)
        put_back(batch, rules, slots)
        issue_batch_tickets(population.lottery, slots, batch, settings)

    fitness, prediction, error, _ = lanes(now - was)
    population.changes += 1
    population.total_fitness += fitness
    population.total_prediction += prediction
    population.total_error += error


@inline
def _weigh(batch: Batch, settings: Settings) -> None:
    # The blank counts as accurate, which spares it the slow part of the formula.
    batch.prediction_error = where(batch.numerosity > 0, batch.prediction_error, 0.0)
    batch.weight = max(_accuracy(batch, settings), TINY) * batch.numerosity


@on_demand(when=lambda settings: settings.deletion_niche == "match_set")
def note_matches_in_batches(population: Population, match_set: RuleSet, settings: Settings) -> None:
    rules, batch = population.rules, spare_batch()
    size = sums_of(rules, match_set).numerosity
    for number in range(fill_up(match_set, rules)):
        slots = slots_of(match_set, number)
        fetch(batch, rules, slots)
        fetch_matches(batch, rules, slots)
        note_match(batch, size, settings)
        put_back_matches(batch, rules, slots)
        issue_batch_tickets(population.lottery, slots, batch, settings)
