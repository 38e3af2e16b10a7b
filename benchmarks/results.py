"""Play every adversary by size, observation, noise and learner, and write docs/results.md.

    python benchmarks/results.py

It takes about fifteen core-minutes. Budgets are steps and iterations, so the scores repeat.
"""

import runpy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from matrices import uneven

import relenv
import relenv_agents
from relenv.analysis.suites import load_suite
from relenv.envs.potential import has_remaining_ceiling
from relenv.games.setting import Setting
from relenv.learners import LEARNERS
from relenv.support.storage import write_atomic
from relenv_agents.adversaries import Adversary, Budget
from relenv_agents.experiments.registry import make_adversary
from relenv_agents.experiments.results import THEOREMS, Evaluation
from relenv_agents.learning.boards import Boards

DOCS = Path(__file__).parents[1] / "docs"
STEPS, ITERATIONS, AUDITED = 300_000, 200_000, "16x16-k4-v1"
OWN_STEPS = 2**19
STOCK_SIZE = 16  # past this, its steps are too few games to learn from, and take ten minutes
SQUARES = "8x8-k2-v1", "16x16-k4-v1", "32x32-k4-v1", "64x64-k8-v1"
OTHERS = "12x40-k3-v1", "40x12-k3-v1"
NOISY = "8x8-k2-noise3-v1", "16x16-k4-noise8-v1"
LEADERBOARD = "24x24-k18-v1", "64x12-k5-skewed-v1", "24x16-k3-noise24-v1"
STOCK = "example PPO"


def stock(**game: Any) -> Any:
    """The MaskablePPO of examples/sb3_ppo.py, trained on this very game."""
    example = runpy.run_path(str(DOCS.parent / "examples/sb3_ppo.py"))
    aids = example["AIDS"] | {"shaping": has_remaining_ceiling(Setting.of(**game))}
    return example["train"](STEPS, 0, **game, **aids)


def line_up(game: dict[str, Any], **boards: Any) -> Evaluation:
    players: dict[str, Any] = {"random": "random", "greedy": "greedy"}
    if game["n"] == game["m"] <= STOCK_SIZE and not game.get("adaptive"):
        players[STOCK] = stock(**game)
    players |= {"pretrained": "pretrained", "search": "search"}
    iterations = boards.pop("iterations", ITERATIONS)
    return relenv_agents.evaluate(players, iterations=iterations, workers=1, **boards)


def on_suite(name: str) -> Evaluation:
    drawn = Boards.parse(name.removesuffix("-v1")).setting
    game = {key: getattr(drawn, key) for key in ("n", "m", "k", "noise")}
    return line_up(game, suite=name, optimize=name in NOISY)


def ranked(name: str) -> Evaluation:
    players = ["random", "greedy", "pretrained", "search"]
    return relenv_agents.evaluate(players, suite=name, iterations=ITERATIONS, workers=1)


def harder_matrices() -> dict[str, np.ndarray]:
    """Matrices that do not fall into a few clean types of even size."""
    random = np.random.default_rng(0)
    return {
        "40x30, 20 types": uneven(random, 40, 30, 20),
        "60x20, skewed": uneven(random, 60, 20, 12, skew=1.5, flips=0.03),
        "50x40, sparse": uneven(random, 50, 40, 10, ones=0.1, flips=0.02),
        "120x8, tall": uneven(random, 120, 8, 4, flips=0.05),
    }


def on_matrix(matrix: np.ndarray, beta: str) -> Evaluation:
    players = ["random", "greedy", "pretrained", "search"]
    game: dict[str, Any] = {"matrix": matrix, "beta": beta, "optimize": True}
    return relenv_agents.evaluate(players, iterations=ITERATIONS, episodes=3, workers=1, **game)


def adaptive(n: int, k: int, noise: int) -> Evaluation:
    game = {"n": n, "m": n, "k": k, "noise": noise, "adaptive": True}
    return line_up(game, episodes=8, **game)


def against(learner: str) -> Evaluation:
    game = {"n": 8, "m": 8, "k": 2, "learner": learner}
    return line_up(game, episodes=16, iterations=ITERATIONS // 20, **game)


def observing(observation: str) -> Evaluation:
    with tempfile.TemporaryDirectory() as out:
        ours = relenv_agents.train(out=out, steps=OWN_STEPS, observation=observation, episodes=1)
        players = {"greedy": "greedy", "trained": ours}
        return relenv_agents.evaluate(players, suite=SQUARES[0])


def habits(adversary: Adversary) -> dict[str, float]:
    """Means over a suite, from the audit of each game."""
    suite, rows = load_suite(AUDITED, None, 0), []
    for outcome in adversary.play_all(suite.boards, suite.seeds, Budget()):
        audit = relenv.audit(outcome.witness)
        rows.append(
            {
                "mistakes": len(audit.trials),
                "of force 0": (audit.force == 0).sum(),
                "of force 1": (audit.force == 1).sum(),
                "of more force": (audit.force > 1).sum(),
                "weight destroyed": audit.lemma_2_slack[-1],
                "weight left between types": audit.total_weight[-1] - audit.inner_weight[-1],
                "set-ups": audit.trials[-1] + 1 - len(audit.trials),
            }
        )
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def markdown(first: str, rows: dict[str, dict[str, Any]]) -> str:
    header = list(dict.fromkeys(key for row in rows.values() for key in row))
    lines = [[first, *header], ["---"] + ["--:"] * len(header)]
    lines += [[name, *(str(row.get(key, "")) for key in header)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cells(found: Evaluation) -> dict[str, Any]:
    row: dict[str, Any] = {"boards": len(found.ceilings)}
    for result in found.results:
        row |= {} if result.untrained is None else {"untrained": f"{result.untrained:.1f}"}
        row[result.adversary] = f"{result.mean:.1f}"
    learned = found.results[-1 if "trained" in row else -2]
    row[f"{learned.adversary} less greedy"] = "{:+.1f} to {:+.1f}".format(
        *learned.difference_interval
    )
    if found.best_known is not None:
        row["best known"] = f"{found.best_known:.1f}"
    row["ceiling"] = f"{found.ceiling:.1f}"
    best = max(found.best_known or 0, *(result.mean for result in found.results))
    row["best of ceiling"] = f"{best / found.ceiling:.0%}"
    if found.theorem is not None and not found.theorem_is_vacuous:
        row[THEOREMS[found.theorem[0]]] = found.theorem[1]
    return row


def main() -> None:
    sections = {
        "leaderboard": {name: delayed(ranked)(name) for name in LEADERBOARD},
        "sizes": {name: delayed(on_suite)(name) for name in SQUARES + OTHERS},
        "noise": {name: delayed(on_suite)(name) for name in NOISY},
        "harder": {
            f"{name}, beta {beta}": delayed(on_matrix)(matrix, beta)
            for name, matrix in harder_matrices().items()
            for beta in ("0", "1/4")
        },
        "adaptive": {
            f"{n}x{n}, k={k}, noise {noise}": delayed(adaptive)(n, k, noise)
            for n, k, noise in [(8, 2, 0), (16, 4, 0), (16, 4, 8)]
        },
        "observations": {name: delayed(observing)(name) for name in ("features", "state", "blind")},
        "learners": {name: delayed(against)(name) for name in LEARNERS},
    }
    done = iter(
        Parallel(-1, verbose=10)(job for jobs in sections.values() for job in jobs.values())
    )
    found = {title: {name: next(done) for name in jobs} for title, jobs in sections.items()}
    tables = {
        title: markdown("", {name: cells(each) for name, each in section.items()})
        for title, section in found.items()
    }
    relenv_agents.plot([found["sizes"][name] for name in SQUARES], DOCS / "results.png")
    greedy, policy = map(make_adversary, ("greedy", "pretrained"))
    audits = {each.name: habits(each) for each in (greedy, policy.untrained(), policy)}
    rounded = {
        name: {key: f"{mean:.1f}" for key, mean in row.items()} for name, row in audits.items()
    }
    page = (
        (Path(__file__).parent / "results_template.md")
        .read_text()
        .format(
            steps=STEPS,
            own_steps=OWN_STEPS,
            iterations=ITERATIONS,
            few_iterations=ITERATIONS // 20,
            illegal=sum(
                r.illegal for s in found.values() for each in s.values() for r in each.results
            ),
            audited=AUDITED,
            habits=markdown("", rounded),
            **tables,
        )
    )
    write_atomic(DOCS / "results.md", page)


if __name__ == "__main__":
    main()
