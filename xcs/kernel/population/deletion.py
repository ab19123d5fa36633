"""Deletion picks a rule with a chance in proportion to its vote (Wilson 1995, section 3.3).

A vote depends on the population's mean fitness, which changes at every step, and working out every
vote for each deletion would be slow. So deletion is a lottery:

1. Each rule holds a whole number of tickets, enough for the vote that it would have if the mean
   fitness were a little higher. That higher mean is the `ceiling`. Tickets are issued again only
   when the rule changes, or when the mean has moved by about a tenth.
2. One ticket is drawn. A subtotal for each block of 64 rules makes its holder quick to find.
3. The holder has slightly too many tickets, so it is accepted with the chance of its true vote over
   its tickets, and otherwise the draw is repeated. That gives each rule exactly its due chance.

A user's own vote may be higher than its tickets allow for. Once a draw finds such a rule, the
lottery is "void": from then on, each deletion works out every rule's vote.
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable, standard
from xcs.kernel.compiler.jit import apart, inline
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.quads import whole_lanes
from xcs.kernel.compiler.structs import Integers, Struct, zeros
from xcs.kernel.rng import Rng, below, uniform
from xcs.kernel.rules.batch import Batch, Four
from xcs.kernel.rules.rule import FREE, Rule, Rules

# Low fitness raises a vote by at most this factor, which keeps the tickets within 63 bits.
MOST_RAISED = 1e6
_MARGIN = 1.1
_MOST_TRIES = 64
_STRIDE = 8


class Lottery(Struct):
    tickets: Integers
    block_tickets: Integers  # the sum over each 64 slots
    total: int
    tickets_per_vote: float
    ceiling: float  # zero until the first deletion, before which no tickets are needed
    is_void: bool


def new_lottery(capacity: int) -> Lottery:
    n_blocks = capacity // 64 + 1  # with room for the blank
    return Lottery(
        tickets=zeros(64 * n_blocks),
        block_tickets=zeros(n_blocks + _STRIDE),
        tickets_per_vote=min(1024.0, 2.0**61 / (capacity**2 * MOST_RAISED)),
    )


@replaceable("own_deletion_vote")
@inline
def deletion_vote(rule: Rule, mean_fitness: float, settings: Settings) -> float:
    """The rule's set size times its numerosity, and more if it is experienced but unfit."""
    vote: float = rule.set_size * rule.numerosity
    if settings.deletion == "size":
        return vote
    weakness = mean_fitness * rule.numerosity / rule.fitness
    is_weak = (weakness * settings.delta > 1) & (rule.experience > settings.theta_del)
    return vote * where(is_weak, min(weakness, MOST_RAISED), 1.0)


_standard_vote = standard(deletion_vote)


@inline
def hold_tickets(lottery: Lottery, slot: int, tickets: int) -> None:
    lottery.total += _exchange(lottery, slot, tickets)


@inline
def _exchange(lottery: Lottery, slot: int, tickets: int) -> int:
    change: int = tickets - lottery.tickets[slot]
    lottery.tickets[slot] = tickets
    lottery.block_tickets[slot >> 6] += change
    return change


@inline
def issue_tickets(lottery: Lottery, slot: int, rule: Rule, settings: Settings) -> None:
    """Call this whenever a rule has changed."""
    if lottery.ceiling:
        vote = deletion_vote(rule, lottery.ceiling, settings)
        if settings.own_deletion_vote:
            vote = _highest_own_vote(lottery, rule, vote, settings)
        hold_tickets(lottery, slot, int(vote * lottery.tickets_per_vote) + 1)


@inline
def issue_batch_tickets(lottery: Lottery, slots: Four, batch: Batch, settings: Settings) -> None:
    """The same for four rules. The blank gets none."""
    if lottery.ceiling:
        vote = _standard_vote(batch, lottery.ceiling, settings)
        due = whole_lanes(where(batch.numerosity > 0, vote * lottery.tickets_per_vote, -1.0))
        change = 0
        for lane in range(4):
            change += _exchange(lottery, slots[lane], due[lane] + 1)
        lottery.total += change


@apart
def _highest_own_vote(lottery: Lottery, rule: Rule, vote: float, settings: Settings) -> float:
    vote = max(vote, deletion_vote(rule, lottery.ceiling / _MARGIN**2, settings))
    lottery.is_void |= vote * lottery.tickets_per_vote * len(lottery.tickets) > 2.0**62
    return 0.0 if lottery.is_void else vote


@apart
def reissue_tickets(lottery: Lottery, rules: Rules, n_slots: int, settings: Settings) -> None:
    for slot in range(n_slots):
        if rules[slot].generation != FREE:
            issue_tickets(lottery, slot, rules[slot], settings)


@inline
def draw_victim(
    lottery: Lottery, rules: Rules, n_slots: int, mean_fitness: float, settings: Settings, rng: Rng
) -> int:
    if not lottery.ceiling / _MARGIN**2 <= mean_fitness <= lottery.ceiling:
        lottery.ceiling = mean_fitness * _MARGIN
        reissue_tickets(lottery, rules, n_slots, settings)
    if settings.own_deletion_vote:
        return _draw_by_own_vote(lottery, rules, n_slots, mean_fitness, settings, rng)
    while True:
        slot = _holder(lottery, below(rng, lottery.total))
        vote = deletion_vote(rules[slot], mean_fitness, settings)
        if uniform(rng) * lottery.tickets[slot] < vote * lottery.tickets_per_vote:
            return slot


@apart
def _draw_by_own_vote(
    lottery: Lottery, rules: Rules, n_slots: int, mean_fitness: float, settings: Settings, rng: Rng
) -> int:
    for _ in range(0 if lottery.is_void else _MOST_TRIES):
        slot = _holder(lottery, below(rng, lottery.total))
        deserved = deletion_vote(rules[slot], mean_fitness, settings) * lottery.tickets_per_vote
        lottery.is_void = deserved > lottery.tickets[slot]
        if lottery.is_void:
            break
        if uniform(rng) * lottery.tickets[slot] < deserved:
            return slot
    # A draw in one pass: each rule replaces the choice so far with the chance vote / total.
    victim, total = 0, 0.0
    for slot in range(n_slots):
        if rules[slot].generation != FREE:
            vote = max(deletion_vote(rules[slot], mean_fitness, settings), 1e-300)
            total += vote
            victim = slot if uniform(rng) * total < vote else victim
    return victim


@inline
def _holder(lottery: Lottery, ticket: int) -> int:
    block, ticket = _find(lottery.block_tickets, 0, ticket)
    return _find(lottery.tickets, 64 * block, ticket)[0]


@inline
def _find(counts: Integers, first: int, ticket: int) -> tuple[int, int]:
    """Count tickets off from `first` on. Gives who holds this one, and which of theirs it is."""
    while True:  # Eight at a time, since a loop's end costs more than a few needless sums.
        held = 0
        for more in range(_STRIDE):
            held += counts[first + more]
        if ticket < held:
            break
        first, ticket = first + _STRIDE, ticket - held
    holder, held, passed = first, 0, 0
    for more in range(_STRIDE - 1):
        held += counts[first + more]
        holder += held <= ticket
        passed = held if held <= ticket else passed
    return holder, ticket - passed
