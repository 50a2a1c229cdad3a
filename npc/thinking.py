"""One thought, for the rows that share a brain: read, score, choose, and take the choice up."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import batching
from gas.engine.columns import DERIVED, TIME, FloatColumn, IntColumn
from gas.engine.state import Engine
from gas.engine.timers import to_seconds
from gas.engine.vectors import (
    NIL,
    NO_FLOATS,
    ZERO,
    gather_ints,
    nonzero_at,
    places_with,
)
from gas.npc.hands import Hands
from gas.npc.records import Action, Mind
from gas.npc.senses import Senses
from gas.npc.steering import Steering

NO_ACTION: Final[i64] = -1


@final
class Thinking:
    """`system` is the `BrainSystem`, which is not compiled."""

    def __init__(self, system: Any, steering: Steering, hands: Hands) -> None:
        self.engine: Engine = system.engine
        self.space: Any = system.space
        self.steering = steering
        self.hands = hands
        self.mind: Callable[[int], Mind] = system.mind
        self.announce: Callable[[Mind, vec[i64], vec[i64]], None] = system.announce
        self.numbers: IntColumn = system.ints("number", 0, DERIVED)
        self.intervals: IntColumn = system.ints("interval", 1, DERIVED)
        self.thinks_at: IntColumn = system.ints("thinks_at", 0, TIME)
        self.actions: IntColumn = system.ints("action")  # a key
        # These two times are a unit late, since 0 means none.
        self.started_at: IntColumn = system.ints("started_at", 0, TIME)
        self.thought_at: IntColumn = system.ints("thought_at", 0, DERIVED)
        # The last thought, for `explain`: the action before it, and what it read. Their meaning
        # changes with the definition, so they are in no save.
        self.previous: IntColumn = system.ints("previous", 0, DERIVED)
        self.readings: list[FloatColumn] = []

    def take_due(self, rows: vec[i64]) -> vec[i64]:
        """The rows that are to think now. Each is given its next time, without drift."""
        taken, due, intervals, now = vec[i64](), self.thinks_at.v, self.intervals.v, self.engine.now
        for row in rows:
            if due[row] <= now:
                late = now - due[row]
                due[row] = now + intervals[row] - (late % intervals[row] if late else NIL)
                taken = append(taken, row)
        return taken

    def groups(self, rows: vec[i64]) -> list[tuple[Mind, vec[i64]]]:
        numbers = self.numbers.v
        groups = batching.grouped(rows, gather_ints(numbers, rows))
        return [(self.mind(numbers[group[0]]), group) for group in groups]

    def awake(self, mind: Mind, rows: vec[i64]) -> vec[i64]:
        """Rest those that are to idle, and return the others."""
        idle_if = mind.idle_if
        if idle_if is None:
            return rows
        idle = vec[i64]([0] * len(rows))
        for i in range(len(rows)):
            idle[i] = i64(idle_if.matches(rows[i]))
        if 1 not in idle:
            return rows
        self.rest(gather_ints(rows, places_with(idle, 1)))
        return gather_ints(rows, places_with(idle, 0))

    def think(self, mind: Mind, senses: Senses) -> vec[i64]:
        """Choose each row's action, as an index, and steer by it."""
        rows = senses.rows
        readings = vec[vec[float]]()
        for read in mind.readers:
            readings = append(readings, NO_FLOATS if read is None else read(senses))
        scores = vec[vec[float]]([_score(action, readings, senses) for action in mind.actions])
        present = gather_ints(self.actions.v, rows)
        chosen = self._choose(mind, rows, scores, present)
        for place in range(len(readings)):
            self.readings[place].use()
            self.readings[place].put(rows, readings[place])
        self.previous.put(rows, present)
        self.thought_at.fill(rows, self.engine.now + 1)
        self._adopt(mind, senses, chosen)
        return chosen

    def seconds_doing(self, key: i64, rows: vec[i64]) -> vec[float]:
        seconds = vec[float]([0.0] * len(rows))
        for i in range(len(rows)):
            if self.actions.v[rows[i]] == key:
                seconds[i] = to_seconds(self.engine.now + 1 - self.started_at.v[rows[i]])
        return seconds

    def _choose(
        self, mind: Mind, rows: vec[i64], scores: vec[vec[float]], present: vec[i64]
    ) -> vec[i64]:
        chosen, best = vec[i64]([NO_ACTION] * len(rows)), vec[float]([0.0] * len(rows))
        started_at, bonus = self.started_at.v, 1.0 + mind.commitment
        for index in range(i64(len(mind.actions))):
            action, own = mind.actions[index], scores[index]
            key, held_after = action.key, self.engine.now + 1 - action.hold
            for i in range(len(rows) if action.hold else NIL):
                if present[i] == key and own[i] > 0.0 and started_at[rows[i]] > held_after:
                    own[i] = math.inf
            for i in range(len(rows)):  # with no branch to mispredict
                score = own[i] * (bonus if present[i] == key else 1.0)
                chosen[i] += (index - chosen[i]) * i64(score > best[i])
                best[i] = max(best[i], score)
        return chosen

    def _adopt(self, mind: Mind, senses: Senses, chosen: vec[i64]) -> None:
        steering, rows, targets = self.steering, senses.rows, vec[i64]([0] * len(chosen))
        for index in range(i64(len(mind.actions))):
            if mind.actions[index].quarry.is_entity:
                found = senses.targets(mind.actions[index].quarry)
                for i in range(len(rows)):
                    targets[i] += found[i] * i64(chosen[i] == index)
        self._switch(mind, rows, gather_ints(mind.keys, chosen))
        steering.target.put(rows, gather_ints(self.engine.entities.id.v, targets))
        steering.style.put(rows, gather_ints(mind.styles, chosen))
        steering.separate(rows, self.space)

    def _switch(self, mind: Mind, rows: vec[i64], keys: vec[i64]) -> None:
        """Note the new actions, and forget the old courses."""
        self.steering.forget_courses(rows)
        actions, changed, old, stopped = self.actions.v, vec[i64](), vec[i64](), vec[i64]()
        for i in range(len(rows)):
            row = rows[i]
            if actions[row] != keys[i]:
                changed, old = append(changed, row), append(old, actions[row])
                stopped = stopped if keys[i] else append(stopped, row)
                actions[row] = keys[i]
        if len(changed):
            self.started_at.fill(changed, self.engine.now + 1)
            self.steering.bodies.push(stopped, ZERO, ZERO)
            self.announce(mind, changed, old)

    def rest(self, rows: vec[i64]) -> None:
        """Drop any action, and let go of all that it holds."""
        self.thought_at.clear(rows)
        for mind, group in self.groups(nonzero_at(self.actions.v, rows)):
            self._switch(mind, group, vec[i64]([0] * len(group)))
            self.steering.style.clear(group)
            self.steering.target.clear(group)
            self.hands.drop(group)

    def still_with(self, mind: Mind, row: i64) -> bool:
        """What others did first may have despawned it, or given it another brain."""
        return self.engine.entities.token.v[row] != 0 and self.numbers.v[row] == mind.number

    def those_still_with(self, mind: Mind, rows: vec[i64]) -> vec[i64]:
        return vec[i64]([row for row in rows if self.still_with(mind, row)])

    def act(self, mind: Mind, senses: Senses, chosen: vec[i64]) -> None:
        for i in range(len(chosen)):
            if not self.still_with(mind, senses.rows[i]):
                chosen[i] = NO_ACTION
        self.hands.act(mind, senses, chosen)


def _score(action: Action, readings: vec[vec[float]], senses: Senses) -> vec[float]:
    """An action's score for each row, before commitment. It fills in the action's permit."""
    scores, ability = vec[float]([action.weight] * len(senses.rows)), action.ability
    for factor in action.factors:
        values = readings[factor.reading]
        for i in range(len(scores)):
            scores[i] *= factor.at(values[i])
    if ability is not None:  # the dearest question, so it is asked last and of few
        asking, count = vec[i64]([0] * len(scores)), NIL
        for i in range(len(scores)):
            asking[count] = i
            count += i64(scores[i] > 0.0)
        permits = readings[action.permit] = senses.can_use(ability, action.quarry, asking[:count])
        for i in range(count):
            scores[asking[i]] *= permits[asking[i]]
    return scores
