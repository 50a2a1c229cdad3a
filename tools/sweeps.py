"""Playing a scenario over seeds and a grid of values, and summing the runs up."""

from __future__ import annotations

import itertools
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from tqdm import tqdm

from gas.data.sources import Source
from gas.errors import GasError
from gas.tools.intervals import mean_interval, rate_interval
from gas.tools.output import keys_of
from gas.tools.ray_workers import on_ray
from gas.tools.runs import Result
from gas.tools.workers import Game, Job, on_processes

MOST_RUNS = 1_000_000
JOURNAL_HEAD = b"gas sweep journal\n"
_LINE = TypeAdapter(tuple[str, str, Result])


@dataclass(frozen=True)
class Sweep:
    """Every run of a sweep, by point of the grid and then by seed."""

    scenario: str
    varied: dict[str, list[Any]]
    points: list[tuple[dict[str, Any], list[Result]]]
    resumed: int
    """How many of the runs came from the journal."""

    def rows(self) -> list[dict[str, Any]]:
        """A row for each run and group."""
        return [
            {"scenario": self.scenario, "group": group, **values, "seed": result.seed}
            | {"seconds": result.seconds, **measures, "checksum": result.checksum}
            for values, results in self.points
            for result in results
            for group, measures in result.groups.items()
        ]

    def summary(self) -> list[dict[str, Any]]:
        """A row for each point and group. A mean `x` has its interval in `x_low` and `x_high`."""
        rows = []
        for values, results in self.points:
            for group in results[0].groups:
                runs = [{**result.groups[group], "seconds": result.seconds} for result in results]
                known = {k: [v for run in runs if (v := run[k]) is not None] for k in runs[0]}
                estimates = {"win_rate": rate_interval(sum(known.pop("won")), len(runs))}
                estimates |= {key: mean_interval(found) for key, found in known.items()}
                row = {"scenario": self.scenario, "group": group, **values, "runs": len(runs)}
                row["runs_with_a_kill"] = len(known["time_to_kill"])
                for key, estimate in estimates.items():
                    row |= zip((key, f"{key}_low", f"{key}_high"), estimate, strict=True)
                rows.append(row)
        return rows

    def headlines(self) -> list[str]:
        """The measures for a table or a chart: the fighting ones, if anybody did damage."""
        groups = [g for _, results in self.points for r in results for g in r.groups.values()]
        keys = [key for key in keys_of(groups) if any(group.get(key) for group in groups)]
        if "damage" in keys:
            rates = [key for key in keys if key.startswith("damage_per")]
            return ["win_rate", *["time_to_kill"] * ("kills" in keys), *rates]
        return [key for key in keys if key not in ("won", "alive")] or ["seconds"]


def sweep(
    scenario: str,
    *sources: Source,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | Iterable[int] = 20,
    workers: int | None = None,
    ray: str | None = None,
    journal: str | os.PathLike[str] | bool = False,
    progress: bool = False,
) -> Sweep:
    """Play a scenario with each seed at each combination of the values in `vary`.

    `sources` are as for `load_game`. `ray` is a cluster's address, or "local". Each run is added
    to the file `journal` as it finishes, and is not played again while the game is unchanged.
    True keeps such a file in the working folder until the sweep is whole.
    """
    varied, seed_list = _grid(vary or {}, seeds)
    workers = (os.cpu_count() or 1) if workers is None else workers
    if not isinstance(workers, int) or not 1 <= workers <= 1024:
        raise GasError(f"workers must be a whole number from 1 to 1024, not {workers!r:.60}")
    if ray not in (None, "local", "auto") and ":" not in str(ray):
        raise GasError(f"a Ray address is local, auto or HOST:PORT, not {ray!r:.60}")
    game = Game(list(sources), scenario)
    game.scenario = game.variations.library.sections["scenarios"].spelling(scenario)
    grid = [dict(zip(varied, each, strict=True)) for each in itertools.product(*varied.values())]
    texts = [json.dumps(values) for values in grid]
    for path, values in varied.items():  # a bad value should not wait for its turn
        for value in values:
            game.library(json.dumps({**grid[0], path: value}))
    jobs = [Job(text, seed) for text in texts for seed in seed_list]
    with ExitStack() as stack:
        kept = stack.enter_context(closing(_Journal(journal, game, jobs)))
        results = kept.earlier_runs()
        resumed, left = len(results), [job for job in jobs if job not in results]
        played = (
            on_ray(game, left, ray, workers) if ray and left else on_processes(game, left, workers)
        )
        stack.enter_context(closing(played))
        bar = tqdm(total=len(jobs), initial=resumed, unit="run", disable=not progress, leave=False)
        stack.enter_context(bar)
        for job, result in played:
            kept.add(job, result)
            results[job] = Result(**result)
            bar.update()
    if journal is True and kept.path:
        kept.path.unlink(missing_ok=True)
    points = [[results[Job(text, seed)] for seed in seed_list] for text in texts]
    return Sweep(game.scenario, varied, list(zip(grid, points, strict=True)), resumed)


def _grid(vary: Mapping[str, Any], seeds: Any) -> tuple[dict[str, list[Any]], list[int]]:
    varied = {str(path): _distinct(values, path) for path, values in vary.items()}
    seed_list = _distinct(range(seeds) if isinstance(seeds, int) else seeds, "seeds")
    if any(type(seed) is not int for seed in seed_list):
        raise GasError(f"seeds must be a count, or whole numbers, not {seeds!r:.60}")
    if (runs := len(seed_list) * math.prod(map(len, varied.values()))) > MOST_RUNS:
        raise GasError(f"that is {runs:,} runs, and a sweep has at most {MOST_RUNS:,}")
    return varied, seed_list


def _distinct(values: Any, what: str) -> list[Any]:
    """Plain values, each once: a repeat would narrow an interval with no new evidence."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise GasError(f"{what} needs a list of values, not {values!r:.60}")
    given = list(itertools.islice(values, MOST_RUNS + 1))
    if not 1 <= len(given) <= MOST_RUNS:
        raise GasError(f"{what} needs from 1 to {MOST_RUNS:,} values")
    try:
        plain = json.loads(json.dumps(given, allow_nan=False, default=lambda v: v.tolist()))
    except (AttributeError, TypeError, ValueError):
        raise GasError(f"the values of {what} must be plain data: {given!r:.60}") from None
    return list({repr(value): value for value in plain}.values())


class _Journal:
    """Finished runs, a line of JSON each, marked with the game that they were played under."""

    def __init__(self, given: Any, game: Game, jobs: Sequence[Job]) -> None:
        self.jobs, self.mark = set(jobs), game.fingerprint() if given else ""
        self.path = Path(f".gas-sweep-{self.mark}" if given is True else given) if given else None
        try:
            self.file = open(self.path or os.devnull, "a+b", buffering=0)
        except OSError as error:
            raise GasError(f"cannot keep a journal in {self.path}: {error.strerror}") from None

    def earlier_runs(self) -> dict[Job, Result]:
        self.file.seek(0)
        head = self.file.read(len(JOURNAL_HEAD))
        if head not in (b"", JOURNAL_HEAD):
            raise GasError(f"{self.path} is not a sweep's journal; name another file")
        found = dict(self._sound(self.file.read().splitlines()))
        self.file.write(b"\n" if head else JOURNAL_HEAD)  # the last line may have been cut short
        return found

    def _sound(self, lines: list[bytes]) -> Iterator[tuple[Job, Result]]:
        for line in lines:
            try:
                mark, values, result = _LINE.validate_json(line)
            except ValidationError:
                continue
            if mark == self.mark and (job := Job(values, result.seed)) in self.jobs:
                yield job, result

    def add(self, job: Job, result: dict[str, Any]) -> None:
        self.file.write(json.dumps([self.mark, job.values, result]).encode() + b"\n")

    def close(self) -> None:
        self.file.close()
