"""Mesa's own examples, at the sizes that are the defaults in models/. Every other parameter is Mesa's default.

Outcomes come from an example as it is. For timing it is made lean: what it collects or prepares for drawing is switched
off, and the neighbourhoods that Mesa caches on first use are looked up beforehand.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from mesa import Model
from mesa.examples import BoidFlockers, Schelling, VirusOnNetwork, WolfSheep
from mesa.examples.advanced.wolf_sheep.agents import GrassPatch, Sheep, Wolf
from mesa.examples.basic.virus_on_network.agents import State
from mesa.experimental.devs import ABMSimulator

Outcomes = dict[str, float]


@dataclass(frozen=True)
class Running:
    """A model that has been set up."""

    step: Callable[[], object]
    # They have the names of our reports.
    outcomes: Callable[[], Outcomes]
    make_lean: Callable[[], None]
    # The work of our reports, for a lean model.
    report: Callable[[], object]


def make_lean(model: Model) -> None:
    model.datacollector.collect = lambda _: None
    for cell in model.grid.all_cells:
        # Mesa caches the two spellings apart.
        for neighbourhood in (cell.neighborhood, cell.get_neighborhood(radius=1)):
            len(neighbourhood.cells)


def collected(model: Model, *names: str) -> Outcomes:
    return {name.lower(): model.datacollector.model_vars[name][-1] for name in names}


def schelling(seed: int) -> Running:
    model = Schelling(width=100, height=100, seed=seed)

    def happy() -> float:
        return float(model.happy / len(model.agents))

    def outcomes() -> Outcomes:
        shares = []
        for agent in model.agents:
            alike = [other.type == agent.type for other in agent.cell.neighborhood.agents]
            shares.append(fmean(alike) if alike else 0.0)
        return {"happy": happy(), "alike": fmean(shares)}

    # The example does not keep the shares, so Mesa is spared `alike`, which would cost it a second look around.
    return Running(model.step, outcomes, lambda: make_lean(model), report=happy)


def boids(seed: int) -> Running:
    model = BoidFlockers(population_size=400, seed=seed)

    def outcomes() -> Outcomes:
        birds = list(model.agents)
        heading = sum((bird.direction for bird in birds[1:]), start=birds[0].direction) / len(birds)
        return {"order": math.hypot(*heading), "flockmates": fmean([len(bird.neighbors) for bird in birds])}

    def draw_nothing() -> None:
        model.update_average_heading = model.calculate_angles = lambda: None

    return Running(model.step, outcomes, draw_nothing, report=outcomes)


def wolves(seed: int) -> Running:
    simulator = ABMSimulator()
    model = WolfSheep(width=100, height=100, initial_sheep=1000, initial_wolves=500, seed=seed, simulator=simulator)
    kinds = model.agents_by_type
    patches = list(kinds[GrassPatch])
    return Running(
        step=lambda: simulator.run_for(1),
        outcomes=lambda: collected(model, "Sheep", "Wolves", "Grass"),
        make_lean=lambda: make_lean(model),
        report=lambda: (len(kinds[Sheep]), len(kinds[Wolf]), [patch.fully_grown for patch in patches].count(True)),
    )


def epidemic(seed: int) -> Running:
    # The example draws its network from Python's own generator.
    random.seed(f"network {seed}")
    model = VirusOnNetwork(num_nodes=1000, initial_outbreak_size=10, seed=seed)
    people = list(model.agents)

    def report() -> list[int]:
        states = [person.state for person in people]
        return [states.count(state) for state in State]

    return Running(
        step=model.step,
        outcomes=lambda: collected(model, "Susceptible", "Infected", "Resistant"),
        make_lean=lambda: make_lean(model),
        report=report,
    )
