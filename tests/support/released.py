"""The snapshot of what the released version answers, in released.jsonl.

`python tests/released.py CHECKOUT` asks the package in that folder, and writes the snapshot anew. It holds no refusal,
since a refusal may become an answer, and not the method that the planner chooses.
"""

import hashlib
import io
import json
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path
from random import Random

from questions import Questions
from random_rules import Rules

SNAPSHOT = Path(__file__).with_name("released.jsonl")
METHODS = ["enumerate", "binomial", "partitions", "recursion", "generating-function", "sweep"]
REFUSAL = re.compile("limit|no exact method|no formula|method .* (not|only|needs)|dice of one kind")


def each(text):
    return [question.strip() for line in text.strip().splitlines() for question in line.split(" | ")]


FINITE = each("""
    3d6 | d20 | d% | 4dF | 0d6 | 7 | 1/2 | 2d{1,2,2,3,3,4} | d{0..9} | d{1:1, 2:1, 6:5/2} | d{1..3:5, 6}
    d{1:0.1, 2:0.2} | d{-2..2, 0} | 2d{0.5, 1.5} | d{1:0, 2} | (d4)d6 | (d3-1)d(d4) | d{d2, 3} | d{1:d2, 2}
    pool(d8, 2d6) | {d8, 2d6} | {d8, 2d6}kh1 | pool(d8, 2d6)kh1 | pool(d4, 3)kl1 | repeat(6, 4d6kh3)
    max(repeat(6, 4d6kh3)) | repeat(d3, d4)kh2 | 4d6kh3 | 2d20kl | 4d6dl1 | 4d6dh1 | 4d6k3 | 4d6d1 | 2d6kh5 | 2d6dl5
    5d6dl1dh1 | 6d6kh4kl2 | 4d6kh(d3) | 3d6kh0 | 2d6ro1 | 2d6ro<3 | 2d6rr1 | 2d6rr1rr4 | 2d6rr[1,4] | d6ro1..2
    d12ro1ro2 | pool(d4,d6)ro1ro2 | d6ro1rr2 | d6rr2ro1 | 3d6kh2ro1 | 4d6ro1kh3 | d6ro(d2) | 5d10cs>=8 | 5d10cs10
    5d10kh3cs>=8 | count(3d6,[1..5,2]) | count(5d6, >=5) | count(5d6, <3) | count(5d6, 2..4) | count(4d6, =6)
    count(4d6, >d6) | sum(3d6) | max(3d6) | min(d6, d8, 3) | max(2d6, d12) | highest(5d6, 2) | lowest(5d6, 2)
    highest(4d6, d4) | kind(5d6) | kind(0d6) | sets(5d6, 2) | sets(6d6, 3) | pattern(5d6) | pattern(5d6) == [3,2]
    pattern(5d6) >= [2,2,1] | pattern(4d6) in [[2,2],[3,1]] | distinct(5d6) | straight(5d6) | straight(4d{1,2,4,5,6})
    straight(3d{0.5,1,1.5,2}) | kind(pool(2d4, 2d6, d8)) | kind(6d6kh4) | d6 / 2 | d6 // 2 | (0 - d6) // 4
    floor(d6 / 2) | ceil(d6 / 2) | abs(d6 - d6) | d6 * d6 | d6 / d4 | -d6 + 2 * d4 | 3 <= 2d6 <= 5 | 2d6 in [7,11]
    2d6 not in 4..6 | 2d6 != 7 | (d6 > 3) + (d6 > 4) | 3d6 > 2d10 | 10d10>7 | d4 < d6 < d8
    not d6 > 2 and d4 == 1 or d8 == 8 | if d20 >= 11 then 2d6 else 0 | max(if d2 == 1 then 2d6 else 3d4)
    r = 5d6; kind(r) >= 3 and r > 20 | r = 2d6; r given max(r) == 6 | r = 3d6; r given max(r) == 6 given min(r) > 1
    mean(4d6kh3) | r = 2d6; variance(r given r > 7) | r = d6 - 1; if r == 0 then 0 else 6 / r
    r = d6 - 1; 6 / r given r > 0 | r = d6; r - r | r = d6; r * r | r = 3d6; (r)ro1 - r | r = 4d6; rkh2 - rkl2
    n = d4; n d6 + n | r = 2d6; pool(r, r)kh3
    a = 3d6; b = 2d6; (highest(a,1) > highest(b,1)) + (highest(a,2) > highest(b,2))
    a = 4d6; b = 3d6; count(a, >max(b)) | a = 4d8; count(a, max(a)) | r = 6d10; count(r, >=8) - count(r, 1)
    e = d6 > 3; if e then d4 else e + 7
    r = 4d{0..4}; max(10*count(r,0), 10*count(r,1)+1, 10*count(r,2)+2, 10*count(r,3)+3, 10*count(r,4)+4) | 4D6KH3
    3 d 6 | 3d6 = 10 | 2d6 ≥ 7 | 2 × d6 − d4 – 1 ≠ 3 | 100d6 >= 380 | 30d10kh5 | kind(30d12) >= 6 | straight(20d20)
    count(200d6, 1) >= 40 | mean(1000d1000) | variance(40d6dl3) | distinct(25d30) | mean(max(50d100)) | d1000000 > 5
""")
ENDLESS = each("""
    d6! | 3d6! | 3d6!>=5 | 3d6!! | 2d6!!>=5 | d6![1,6] | d6ro1! | d6!ro1 | d6rr1!! | d6! >= 5 | 3d6! >= 30 | mean(3d6!)
    variance(2d6!!) | count(5d10!, >=8) | count(5d10!, >=8) >= 3 | mean(count(4d6!, 6)) | 4d6!kh3 | 4d6!!kh2 >= 14
    3d6!!kh2 | max(d8!!, d6!!) | max(d8!!, d6!!) >= 8 | mean(max(3d6!!)) | variance(min(2d4!!)) | d6! - d6! | d6! > d8!
    2d6!! == d10!! | d4! * 2 + 1 | d4! * d4! >= 12 | mean(d4! * d6!) | 0 - d4! | (d4!)d6 >= 12 | (d3)d4!
    kind(3d6!) >= 3 | distinct(3d4!) | straight(3d6!) >= 3 | d6! // 2 | abs(d4! - 5) | r = d6!; r given r < 10
    r = d6!; mean(r given r > 7) | r = 3d6!; count(r, 6) >= 1 and r >= 15 | r = 4d10!; count(r, >=8) - count(r, 1) >= 2
    if d2 == 1 then d4! else 0 | d{0.5,1.5}! | dF! | pool(d4!, d6!!)kl1 | highest(3d6!, 2) | lowest(3d6!!, 2) >= 7
    3d6!dl1 >= 14 | 2d6kh1! >= 8
""")
AT_A_DEPTH = each("""
    d6! | 2d4!! | kind(3d4!!) | pattern(2d4!) | (d4!)d2! | d4! * d4! | 3d4!!>=3kh2 | 2dF![-1,1] | 2d4!!kh1ro1
    a = d4!; b = d4!; mean(a given a > b) | d6! >= 18 | count(3d6!, >=5)
""")
FORCED = each("""
    count(5d6, 1) >= 2 | kind(5d6) >= 3 | pattern(5d6) | 3d6 | 4d6kh3 | max(4d6) | distinct(5d6) | straight(4d6) >= 3
    r = 4d6; kind(r) >= 2 and r > 14 | highest(4d6, 2) | 2d6 - d8 > 0 | mean(3d{1:1, 2:3}) | count(3d6!, 6) >= 2
""")
POOLS = each("2d6 | 3dF | 4d4kh2 | pool(d4, d6) | {d4, 2d2} | (d2)d3 | 2d4ro1 | repeat(2, 2d2) | 0d6 | 2d{0.5:2, 1}")
MISTAKES = each("""
    knid(5d6) >= 3 | n d6 | 2d6r1 | 2d6!=4 | 5d10x10 | 3d6 + | d0 | d{1:-1, 2:2} | d{1:0} | d{3..1} | d{0.5..2}
    d6 and d6 | (1/2)d6 | (d4-2)d6 | 4d6kh(0-1) | 6 / (d6 - 1) | d6 // 0 | max(0d6) | highest(2d6, 3) | highest(2d6, 0)
    d1! | d6rr<7 | d6!!>=1 | d6!5!6 | d6 given d6 > 6 | r = d6; r = d4; r | (3d6 | count(3d6) | kind(3)
    pattern(3d6) + 1 | not d6 | if d6 then 1 else 2 | mean(d6) + 1 | repeat(0-1, d6) | sets(3d6, 0) | d6 given 3 | 3d
    d6 $ 2 | d{} | if d2 == 1 then 2
""")
WITH_PARAMETERS = [
    ("probability", "kind(n d(s)) >= k", {"n": 5, "s": 8, "k": 3}),
    ("probability", "nd6 == 2*n", {"n": 3}),
    ("distribution", "(2*n)d6kh(k)", {"n": 2, "k": 3}),
    ("distribution", "3d{1:p, 0:1-p}", {"p": "0.1"}),
    ("mean", "count(n d10!, >=t)", {"n": 4, "t": 8}),
    ("variance", "n d6 + b", {"n": 7, "b": "1/3"}),
    ("probability", "3d6", {}),
    ("probability", "d6 > 3", {"n": 1}),
    ("distribution", "d6", {"method": "swep"}),
    ("distribution", "d6!", {"depth": -1}),
]
POINTS = {"n": [1, 2, 5, 9], "s": [2, 3, 7], "k": [0, 2, 3, 7], "t": [3, 8, 13], "p": ["2/7", "1/2"]}
FORMULAS = each("""
    count(n d6, 1) >= 2 | straight(n d6) >= 3 | kind(5d(s)) >= 3 | variance(n d(s)) | mean(distinct(n d(s)))
    mean(d(s)!) | count(n d(s), 1) >= 2 | count(n d6, >=5) == k | count(n d{1:p, 0:1-p}, 1) >= 2 | n d6kh3 >= 15
    max(n d6) > 2d4 | r = n d6; count(r, 6) >= 1 and not min(r) == 1 | mean(4d(s)kh3) | 2d(s) == t | d6! >= k
    count(n d10!, >=8) >= 3 | n d6 >= t | kind(n d(s)) >= k | count(n d6, 1) >= n/2 | mean(max(n d6)) | mean(n d6ro1)
    max(n d6) >= k | d20 + k >= t | r = n d4; mean(r given max(r) == 4) | mean(min(2d(s))) | distinct(n d6) == 3
    variance(count(n d6, 6)) | 3d6 >= 11
""")
# What a question must contain to fail in each way. A random question that could fail in two is left out.
HAZARDS = [r" //? ", r"max\(|min\(|highest|lowest", "rr", "!(?!=)", " given ", r"(k[hl]|d[hl]|, |repeat\()\("]


def digest(value):
    """A short value as it is, and a long one as its hash."""
    text = json.dumps(value)
    return value if len(text) <= 100 else "#" + hashlib.sha256(text.encode()).hexdigest()[:12]


def from_command(question, options):
    from exactdice.cli.main import main

    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([*(f"--{name}={value}" for name, value in options.items()), "--format=json", "--", question])
    if status:
        return {"status": status, "error": err.getvalue().splitlines()[0]}
    answer = json.loads(out.getvalue())
    assert answer.pop("query") == question
    method = answer.pop("method")
    assert method == options.get("method", method)
    assert (answer.pop("parameters"), answer.pop("depth")) == ({}, options.get("depth"))
    if re.search(r";.*repeat\(|repeat\(\d+, \d+\)", question):
        del answer["reading"]  # The released reading of a repeated name or number is misleading.
    return {key: digest(value) for key, value in answer.items()}


def from_function(call, question, options):
    import exactdice as xd

    try:
        if call == "formula":
            formula = xd.formula(question)
            names = [name for name in POINTS if re.search(rf"\b{name}\b", question)]
            points = [dict(zip(names, values)) for values in product(*(POINTS[name] for name in names))]
            return {"values": digest([str(formula(**point)) for point in points])}
        result = getattr(xd, call)(question, **options)
    except xd.DiceError as error:
        return {"class": "LimitError" if isinstance(error, xd.LimitError) else "DiceError", "error": first_line(error)}
    if isinstance(result, xd.Distribution):
        return {"distribution": digest([[str(outcome), str(chance)] for outcome, chance in result.items()])}
    return {"value": digest(str(result))}


def first_line(error):
    return str(error).splitlines()[0]


def ask(call, question, options):
    return from_command(question, options) if call == "command" else from_function(call, question, options)


def chosen_cases():
    yield from (("command", question, {}) for question in FINITE + ENDLESS + MISTAKES)
    yield from (("command", question, {"depth": depth}) for question in AT_A_DEPTH for depth in (0, 2))
    yield from (("command", question, {"method": method}) for question in FORCED for method in METHODS)
    yield from (("distribution", question, {}) for question in MISTAKES[::3])
    yield from (("rolls", question, {}) for question in POOLS)
    yield ("rolls", "2d3!", {"depth": 1})
    yield from WITH_PARAMETERS
    yield from (("formula", question, {}) for question in FORMULAS)


def is_refusal(answer):
    return bool(REFUSAL.search(answer.get("error", "")))


def random_cases(wanted, make, **options):
    """Cheap questions with several outcomes, or with one possible cause of failure."""
    random = Random(0)
    while wanted:
        question = make(random)
        answer = ask("command", question, {**options, "limit": 0.0006})
        if "error" in answer:
            telling = not is_refusal(answer) and sum(len(re.findall(hazard, question)) for hazard in HAZARDS) == 1
        else:
            telling = answer.get("value") not in ("0", "1") and answer.get("variance") != "0"
        if telling and len(question) < 240:
            wanted -= 1
            yield ("command", question, options)


def all_cases():
    yield from chosen_cases()
    yield from random_cases(170, lambda random: Questions(random, dice=6).question(), depth=1)
    yield from random_cases(50, lambda random: Questions(random, 3, 0.6, ["d4", "d6"]).question(event=True))
    yield from random_cases(200, lambda random: Rules(random).rule().text)


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    with SNAPSHOT.open("w", encoding="utf-8", newline="\n") as file:
        for case in all_cases():
            answer = ask(*case)
            if not is_refusal(answer) and not ("error" in answer and case[2].get("method") in METHODS):
                print(json.dumps([*case, answer], ensure_ascii=False, separators=(",", ":")), file=file)
