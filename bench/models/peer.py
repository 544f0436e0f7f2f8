"""Mesa's own examples, at the sizes that are the defaults in models/. Every other parameter is Mesa's default."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from mesa.examples import BoidFlockers, Schelling, VirusOnNetwork, WolfSheep
from mesa.experimental.devs import ABMSimulator

Outcomes = dict[str, float]


@dataclass(frozen=True)
class Running:
    """A model that has been set up. Its outcomes have the names of our reports."""

    step: Callable[[], object]
    outcomes: Callable[[], Outcomes]


def schelling(seed: int) -> Running:
    model = Schelling(width=100, height=100, seed=seed)

    def outcomes() -> Outcomes:
        shares = []
        for agent in model.agents:
            alike = [other.type == agent.type for other in agent.cell.neighborhood.agents]
            shares.append(fmean(alike) if alike else 0.0)
        return {"happy": model.happy / len(model.agents), "alike": fmean(shares)}

    return Running(model.step, outcomes)


def boids(seed: int) -> Running:
    model = BoidFlockers(population_size=400, seed=seed)

    def outcomes() -> Outcomes:
        heading = [fmean(bird.direction[axis] for bird in model.agents) for axis in (0, 1)]
        return {"order": math.hypot(*heading), "flockmates": fmean(len(bird.neighbors) for bird in model.agents)}

    return Running(model.step, outcomes)


def wolves(seed: int) -> Running:
    simulator = ABMSimulator()
    model = WolfSheep(width=100, height=100, initial_sheep=1000, initial_wolves=500, seed=seed, simulator=simulator)
    collected = model.datacollector.model_vars
    return Running(
        lambda: simulator.run_for(1),
        lambda: {name.lower(): collected[name][-1] for name in ("Sheep", "Wolves", "Grass")},
    )


def epidemic(seed: int) -> Running:
    # The example draws its network from Python's own generator.
    random.seed(f"network {seed}")
    model = VirusOnNetwork(num_nodes=1000, initial_outbreak_size=10, seed=seed)
    collected = model.datacollector.model_vars
    return Running(
        model.step,
        lambda: {name.lower(): collected[name][-1] for name in ("Susceptible", "Infected", "Resistant")},
    )
