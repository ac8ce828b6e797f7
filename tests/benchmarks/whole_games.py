"""Whole games to ten proved digits, at two sizes, beside Storm's sound mode for those that it can model.

    python tests/benchmarks/whole_games.py [NAME ...]

Storm needs `pip install stormpy`. Its time is that of building the model and checking it to a relative 1e-9.
"""

import importlib.util
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from measuring import compile_package, duration, in_fresh_process, peak_megabytes, print_header, print_row
from storm import risk_model

FOLDER = Path(__file__).parent / "games"
LIMIT = 20
STORM_SECONDS = 60
# Each with its parameter, at a size and at one with about ten times the states.
GAMES = {
    "pig": ("goal", 100, 215),
    "yahtzee": ("boxes", 6, 9, 13),
    "farkle": ("top", 10_000, 100_000),
    "cant_stop": ("middle", 7, 13),
    "captures": ("track", 7, 10),
    "solitaire_pig": ("goal", 500, 1580),
    "risk": ("armies", 700, 2200),
    "duel": ("health", 200, 630),
}


def solitaire_pig_model(goal):
    gains = " + ".join(f"1/6 : (turn'=turn+{die})" for die in range(2, 7))
    going = f"banked+turn < {goal}"
    model = f"""mdp
        module pig
            banked : [0..{goal}] init 0;
            turn : [0..{goal + 6}] init 0;
            [hold] {going} -> (banked'=banked+turn) & (turn'=0);
            [roll] {going} -> 1/6 : (turn'=0) + {gains};
        endmodule
        rewards [hold] true : 1; [roll] true : 1/6; endrewards"""
    return model, f"Rmin=? [F banked+turn >= {goal}]", 1  # The last turn is not counted there.


def duel_model(health):
    def strikes(victim, hits, sides, stage):
        harms = [(20 - hits) * sides, *[hits] * sides]
        damages = [0, *range(4, sides + 4)]
        moves = [
            f"{ways}/{20 * sides} : ({victim}'=max(0, {victim}-{damage})) & (stage'={stage})"
            for ways, damage in zip(harms, damages)
        ]
        return " + ".join(moves)

    model = f"""dtmc
        module duel
            knight : [0..{health}] init {health};
            raider : [0..{health}] init {health};
            stage : [0..1] init 0;
            [] stage=0 & knight>0 & raider>0 -> {strikes("knight", 9, 12, 1)};
            [] stage=1 -> {strikes("raider", 12, 8, 0)};
        endmodule
        rewards stage=1 : 1; endrewards"""
    return model, "R=? [F stage=0 & (knight=0 | raider=0)]", 0


MODELS = {
    "solitaire_pig": solitaire_pig_model,
    "risk": lambda armies: (risk_model(armies * 6 // 7, armies), "P=? [F b=0]", 0),
    "duel": duel_model,
}


def with_storm(name, size):
    import stormpy

    model, question, offset = MODELS[name](size)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.pm")
        path.write_text(model)
        start = time.process_time()
        program = stormpy.parse_prism_program(str(path))
        formula = stormpy.parse_property(question, program)
        built = stormpy.build_model(program, formula)
        environment = stormpy.environments.sound()
        for solver in (environment.solver().min_max(), environment.solver().native()):
            solver.precision = stormpy.Rational("1/1000000000")
        result = stormpy.model_checking(built, formula, only_initial_states=True, environment=environment)
        return time.process_time() - start, result.get_value(built.initial_states[0]) + offset


def with_exactdice(name, size):
    """The time is that of the whole process."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import exactdice as xd
    from exactdice.engine.games import growth

    states, check = [0], growth.Records.check
    growth.Records.check = lambda records, *rest: states.append(records.states) or check(records, *rest)
    path, parameter = FOLDER / f"{name}.dice", GAMES[name][0]
    question = path.read_text("utf-8").splitlines()[-1].partition("': ")[2]
    low, _ = xd.load(path).bounds(question, digits=10, limit=LIMIT, **{parameter: size})
    return time.process_time(), float(low), max(states), peak_megabytes()


def work(tool, name, size):
    print(json.dumps((with_storm if tool == "stormpy" else with_exactdice)(name, int(size))))


def main(names):
    compile_package()
    print_header("game", "states", "answer", "time", "peak MB", "Storm")
    for name in names or GAMES:
        parameter, *sizes = GAMES[name]
        for size in sizes:
            seconds, answer, states, megabytes = in_fresh_process(__file__, "exactdice", name, size)
            beside = ""
            if name in MODELS and importlib.util.find_spec("stormpy"):
                theirs = in_fresh_process(__file__, "stormpy", name, size, timeout=STORM_SECONDS)
                beside = duration(theirs[0]) if theirs else f"over {STORM_SECONDS} s"
                if theirs and abs(theirs[1] - answer) > 1e-8 * answer:
                    return f"Storm has {theirs[1]} for {name}, and exactdice {answer}"
            print_row(
                f"`{name}`, {parameter} = {size:,}",
                f"{states:,}",
                f"{answer:.8g}",
                duration(seconds),
                round(megabytes),
                beside,
            )
    return 0


if __name__ == "__main__":
    sys.exit(work(*sys.argv[2:]) if sys.argv[1:2] == ["--worker"] else main(sys.argv[1:]))
