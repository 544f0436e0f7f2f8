"""Runs the models in models/ beside Mesa's examples: do they agree, how fast are they, and how do they grow?"""

import argparse
import csv
import gc
import math
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from statistics import fmean, median, variance

import peer

MODELS = Path(__file__).resolve().parents[2] / "models"
SEEDS = 30
TIMED_SEEDS = 9
# Standard errors between two means. With equal rules, the chance that any of the 30 rows passes it is about 3%.
MOST_ERRORS = 3.5
LEAST_SPEEDUP = 2.0
MOST_GROWTH = 1.5


@dataclass(frozen=True)
class Model:
    name: str
    in_mesa: Callable[[int], peer.Running]
    # The steps after which outcomes are compared. A run ends with the last.
    steps: tuple[int, ...]
    # A parameter that is a little off. The comparison must notice it.
    control: str
    ticks_per_step: int = 1
    # Reports that are read so many ticks before the step ends, since Mesa collects them at that point.
    earlier: dict[str, int] = field(default_factory=dict)

    @property
    def ticks(self) -> int:
        return self.steps[-1] * self.ticks_per_step


ALL = [
    Model("schelling", peer.schelling, (1, 5, 20), "density=0.75"),
    Model("boids", peer.boids, (1, 15, 50), "cohesion=0.05"),
    Model("wolves", peer.wolves, (5, 20, 50), "regrowth=28", ticks_per_step=2, earlier={"grass": 1}),
    Model("epidemic", peer.epidemic, (3, 10, 40), "checks=0.45"),
]

# Sides of Schelling's town, in which every household works in every tick, for about 100,000 and 1,000,000 of them.
SIDES = (354, 1118)
DENSITY = 0.8
TICKS_AT_SCALE = 10


@dataclass(frozen=True)
class Run:
    """One run of the `rankfile` program."""

    seconds: float
    reports: dict[int, peer.Outcomes]

    def report(self, name: str, tick: int) -> float:
        # A model stops once nothing more can change.
        return self.reports[min(tick, max(self.reports))][name]


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_to_run(program: Path, model: str, seed: int, ticks: int, options: Sequence[str]) -> float:
    command = [str(program), "run", str(MODELS / model), f"--seed={seed}", f"--ticks={ticks}", *options]
    before = seconds_of_children()
    ended = subprocess.run(command, capture_output=True, text=True)
    if ended.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{ended.stderr}")
    return seconds_of_children() - before


def run(program: Path, model: str, seed: int, ticks: int, settings: Sequence[str] = ()) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "reports.csv")
        seconds = seconds_to_run(program, model, seed, ticks, [f"--csv={table}", *(f"--set={it}" for it in settings)])
        with table.open(newline="") as rows:
            reports = {int(row["tick"]): {name: float(row[name]) for name in row} for row in csv.DictReader(rows)}
    return Run(seconds, reports)


def seconds_per_tick(program: Path, model: str, seed: int, ticks: int, settings: Sequence[str] = ()) -> float:
    """Processor time with the reports, less that of a run which only starts and sets up."""
    whole = run(program, model, seed, ticks, settings)
    return (whole.seconds - run(program, model, seed, 0, settings).seconds) / max(whole.reports)


def standard_errors(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Welch's statistic."""
    return (fmean(ours) - fmean(theirs)) / math.sqrt(variance(ours) / len(ours) + variance(theirs) / len(theirs))


def outcomes_in_mesa(model: Model) -> dict[tuple[str, int], list[float]]:
    """The value for each seed, by outcome and step."""
    samples: dict[tuple[str, int], list[float]] = {}
    for seed in range(SEEDS):
        running = model.in_mesa(seed)
        for step in range(1, model.steps[-1] + 1):
            running.step()
            if step in model.steps:
                for name, value in running.outcomes().items():
                    samples.setdefault((name, step), []).append(value)
    return samples


def spread(sample: Sequence[float]) -> str:
    return f"{fmean(sample):.4g} ± {math.sqrt(variance(sample) / len(sample)):.2g}"


def agree(program: Path) -> bool:
    print("| Model | Outcome | Step | rankfile | Mesa | Standard errors apart | With the control |")
    print("|---|---|---|---|---|---|---|")
    faults = []
    for model in ALL:
        runs = [run(program, model.name, seed, model.ticks) for seed in range(SEEDS)]
        controls = [run(program, model.name, seed, model.ticks, [model.control]) for seed in range(SEEDS)]
        control_shows = False
        for (name, step), theirs in sorted(outcomes_in_mesa(model).items()):
            tick = step * model.ticks_per_step - model.earlier.get(name, 0)
            ours = [it.report(name, tick) for it in runs]
            apart = standard_errors(ours, theirs)
            control = standard_errors([it.report(name, tick) for it in controls], theirs)
            cells = [model.name, name, str(step), spread(ours), spread(theirs), f"{apart:.1f}", f"{control:.1f}"]
            print(f"| {' | '.join(cells)} |", flush=True)
            control_shows |= abs(control) > MOST_ERRORS
            if abs(apart) > MOST_ERRORS:
                faults.append(f"{model.name}: `{name}` differs after step {step}")
        if not control_shows:
            faults.append(f"{model.name}: the comparison does not notice {model.control}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return not faults


@dataclass(frozen=True)
class Timing:
    """The seconds of a mean step."""

    rules_alone: float
    with_reports: float


def timing_here(program: Path, model: Model, seed: int, steps: int) -> Timing:
    ticks = steps * model.ticks_per_step
    start, whole = (seconds_to_run(program, model.name, seed, it, []) for it in (0, ticks))
    return Timing((whole - start) / steps, seconds_per_tick(program, model.name, seed, ticks) * model.ticks_per_step)


def timing_in_mesa(model: Model, seed: int, steps: int) -> Timing:
    running = model.in_mesa(seed)
    running.make_lean()
    # Mesa's caches keep earlier models alive. The collector need not look at those, or at the setup.
    gc.freeze()
    rules = reports = 0.0
    for _ in range(steps):
        start = time.process_time()
        running.step()
        stepped = time.process_time()
        running.report()
        rules += stepped - start
        reports += time.process_time() - stepped
    return Timing(rules / steps, (rules + reports) / steps)


def timings(program: Path, model: Model, seed: int) -> tuple[Timing, Timing]:
    """Ours and Mesa's, over the same steps even if ours stops early."""
    steps = max(run(program, model.name, seed, model.ticks).reports) // model.ticks_per_step
    return timing_here(program, model, seed, steps), timing_in_mesa(model, seed, steps)


def speed(program: Path) -> bool:
    columns = "Rules alone: ms a step | In Mesa | Times as fast | With reports: ms a step | In Mesa | Times as fast"
    print(f"| Model | Steps | {columns} |")
    print("|---|---|---|---|---|---|---|---|")
    ratios: list[float] = []
    for model in ALL:
        pairs = [timings(program, model, seed) for seed in range(TIMED_SEEDS)]
        cells = [model.name, str(model.steps[-1])]
        for part in map(attrgetter, ("rules_alone", "with_reports")):
            ours, theirs = (median(map(part, side)) for side in zip(*pairs, strict=True))
            ratios.append(theirs / ours)
            cells += [f"{ours * 1e3:.2f}", f"{theirs * 1e3:.2f}", f"{ratios[-1]:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    return min(ratios) >= LEAST_SPEEDUP


def scale(program: Path) -> bool:
    print("| Model | µs an agent and tick, with 100,000 | With 1,000,000 | Ratio |")
    print("|---|---|---|---|")
    small, large = (
        seconds_per_tick(program, "schelling", 0, TICKS_AT_SCALE, [f"side={side}"]) / (side**2 * DENSITY)
        for side in SIDES
    )
    print(f"| schelling | {small * 1e6:.2f} | {large * 1e6:.2f} | {large / small:.2f} |")
    return large / small <= MOST_GROWTH


def main() -> int:
    parts = {part.__name__: part for part in (agree, speed, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="an optimised build of `rankfile`")
    parser.add_argument("parts", nargs="+", choices=parts)
    arguments = parser.parse_args()
    missed = []
    for name in arguments.parts:
        if not parts[name](arguments.program):
            missed.append(name)
        print()
    print(f"Targets missed: {', '.join(missed)}" if missed else "All targets are met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
