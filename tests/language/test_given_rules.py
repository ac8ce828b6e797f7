"""Rules and labels as the values of parameters."""

import json
import pickle
from fractions import Fraction as F

import pytest

import exactdice as xd
from oracles import chance

ARMS = """
armour = 2
def axe = d12 + bonus
def sword = 2d6
def weapon = d4
def blow = max(0, weapon - armour)
bonus = 1
'Damage': mean(weapon + ac) for weapon in [axe, sword, max(d2, d2)] for ac in 0..1
'Stance': if stance == 'bold' then 2 else 1 for stance in ['bold', 'wary']
"""


@pytest.fixture
def arms(tmp_path):
    (tmp_path / "arms.dice").write_text(ARMS)
    return xd.load(tmp_path / "arms.dice")


def test_a_rule_is_rolled_afresh_at_each_use():
    assert xd.probability("weapon + weapon >= 20", weapon="2d6") == chance(lambda roll: sum(roll) >= 20, 6, 6, 6, 6)
    assert xd.mean("3 weapon", weapon="d{0..2, 9}") == 9
    assert xd.mean("max(weapon)", weapon="n d2", n=2) == F(7, 4)
    assert xd.mean("n d6", n="(x = d2; x * x)") == F(35, 4)


def test_a_label():
    question = "if stance == 'bold' then d8 else d4"
    assert [xd.mean(question, stance=value) for value in ("'bold'", "bold", '"wary"')] == [F(9, 2), F(9, 2), F(5, 2)]


def test_a_value_replaces_a_definition(arms):
    assert [xd.mean("def w = d4; 2 w", w=value) for value in ("d6", 5, xd.distribution("d2"))] == [7, 10, 3]
    assert [arms.mean("blow", weapon=value) for value in ("sword", 7, "axe")] == [5, 5, F(11, 2)]
    assert arms.mean("blow", armour="d2", weapon=3) == F(3, 2)
    assert arms.solve("blow >= 5", "weapon", at_least=1) == 7
    assert arms.mean("sword", axe="d20") == 7


def test_a_table_of_rules(arms):
    table = arms.table("mean(weapon)", weapon=["axe", "sword", 3], bonus=[0, 2])
    assert [table[weapon, 2] for weapon in ("axe", "sword", "3")] == [F(17, 2), 7, 3]
    laws = xd.table("w", w="2, d2, d{1,1,3}")
    assert [laws[2, "2"], laws[2, "d2"], laws[1, "d{1,1,3}"]] == [1, F(1, 2), F(2, 3)]


def test_games_with_different_rules_share_nothing():
    table = xd.table("def f(n) = if n <= 0 then 0 else 1 + f(n - hit); mean(f(k))", hit="1, 2, d2", k=[2])
    assert list(table.values()) == [2, 1, F(3, 2)]


def test_the_command_line(run, arms):
    done = run(
        "table",
        "mean(blow)",
        "--rules",
        "arms.dice",
        "--rows",
        "weapon=axe,sword",
        "--cols",
        "armour=0..1",
        "--format",
        "csv",
    )
    assert done.out.split() == ["weapon,0,1", "axe,15/2,13/2", "sword,7,6"]
    answer = json.loads(run("mean(w)", "--set", "w=max(d2, d{1..2})", "--format", "json").out)
    assert answer["value"] == "7/4" and answer["parameters"] == {"w": "max(d2, d{1..2})"}
    assert run("same", "w", "d6 + d6", "--set", "w=2d6").status == 0
    assert "7n/2" in run("formula", "mean(w)", "--set", "w=n d6").out


def test_a_rule_file(run, arms):
    done = run("run", "arms.dice", "--format", "csv")
    assert done.status == 0 and not done.err
    assert {"axe,15/2,17/2", '"max(d2, d2)",7/4,11/4', "bold,2", "wary,1"} <= set(done.out.splitlines())
    assert "sword,9,10" in run("run", "arms.dice", "--format", "csv", "--set", "sword=2d8").out


def test_verify_and_vectors():
    means = {"d6": 3.5, "2d4": 5}
    assert xd.verify(lambda w, k: means[w] + k, "mean(w + k)", w=list(means), k=range(3)).ok
    assert not xd.verify(lambda w: 3.5, "mean(w)", w=list(means)).ok
    assert xd.verify(lambda n, k: 1.0, "w + n >= k", w="n d6", n=[1, 2], k="0..n").ok
    assert [vector["double"] for vector in xd.vectors("mean(w)", w="d6, 2d4")] == [3.5, 5]


def test_a_table_is_verified_with_a_rule(run, arms):
    question = ["mean(blow)", "--rules", "arms.dice", "--set"]
    run("table", *question, "weapon=axe", "--rows", "armour=0..2", "-o", "t.csv")
    question[0] = "mean(max(0, weapon - k))"
    assert [run("verify", *question, f"weapon={weapon}", "t.csv").status for weapon in ("axe", "2d6")] == [0, 1]


def test_a_result_keeps_its_rules():
    law = pickle.loads(pickle.dumps(xd.distribution("w + 1", w="d2")))
    assert "(w = d2)" in str(law) and dict(law) == {2: F(1, 2), 3: F(1, 2)}


@pytest.mark.parametrize(
    ("question", "given", "words"),
    [
        ("w", {"w": "axe"}, "not `axe`; for a label"),
        ("def sword = d8; w", {"w": "swrod"}, "did you mean `sword`"),
        ("w", {"w": "2d6 +"}, "in the value of `w`"),
        ("w", {"w": "1); def x = (2"}, "closes no bracket"),
        ("w", {"w": "r = d6; r"}, "one expression"),
        ("w", {"w": "w + 1"}, "cannot use it"),
        ("w", {"w": "d4, d6"}, "needs one value"),
        ("w", {"w": "1/0"}, "must be a number"),
        ("d6", {"w": "d4"}, "no parameter `w`"),
        ("def w(n) = n; w(1)", {"w": "d4"}, "has arguments"),
        ("w + 1", {"w": "'bold'"}, "needs a number"),
    ],
)
def test_mistakes(question, given, words):
    with pytest.raises(xd.DiceError) as error:
        xd.mean(question, **given)
    assert words in str(error.value)


def test_a_rule_where_a_number_is_needed(tmp_path):
    (tmp_path / "a.dice").write_text("level = 2\nhealth = 5 * level\n")
    with pytest.raises(xd.DiceError, match="needs a number for `level`, and that is given as a rule"):
        xd.load(tmp_path / "a.dice").mean("health", level="d4")


@pytest.mark.parametrize(
    ("table", "flags", "status"),
    [
        ("weapon,dpr\naxe,3.575\nsword,3.85\n2d4 + 1,3.3\nd6,1.925", [], 0),
        ("weapon,dpr\naxe,3.85\nsword,3.85", [], 1),
        ("weapon,dpr\naxe,3.575", [], 0),
        ("ac,dpr\n12,4.9\n15,3.85", [], 0),
        ("ac,hit\n12,3.85\n15,3.85", [], 1),
        ("weapon,12,15\naxe,4.55,3.575\nsword,4.9,3.85", ["--rows", "weapon", "--cols", "ac"], 0),
        ("ac,axe,sword\n12,4.55,4.9\n15,3.575,3.85", ["--rows", "ac", "--cols", "weapon"], 0),
    ],
)
def test_verify_takes_values_and_rules_from_the_columns(run, tmp_path, table, flags, status):
    rules = "ac = 15\ndef axe = d12\ndef sword = 2d6\ndef weapon = sword\ndef hit = if d20 + 5 >= ac then weapon else 0"
    (tmp_path / "m.dice").write_text(rules)
    (tmp_path / "t.csv").write_text(table)
    assert run("verify", "mean(hit)", "t.csv", "--rules", "m.dice", *flags).status == status


def test_verify_reads_a_table_over_rules_back(run):
    run("table", "mean(w)", "--rows", "w=d6,d12", "-o", "t.csv")
    assert run("verify", "mean(w)", "t.csv").out.count("OK: all 2") == 1
