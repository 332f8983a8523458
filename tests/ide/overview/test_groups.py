import random
from graphlib import TopologicalSorter

import pytest

from shapelens.ide.overview.groups import Member, group


def member(name, sources, likeness=None):
    *module, op = name.split("/")
    return Member(name, op, tuple(module), name, likeness or op, sources, False)


def chain(*names):
    return [member(name, [number - 1] * bool(number)) for number, name in enumerate(names)]


def outline(parts):
    """A node as its number, and a group as its label and parts."""
    return [(part.label, outline(part.parts)) if part.parts else part.members[0] for part in parts]


def test_modules_nest_and_a_lone_child_joins_its_parent():
    members = chain("a/x/Mul", "a/x/Add", "b/Relu", "c/y/Mul", "c/y/Add", "c/Relu")
    parts = group(members, 300)
    assert outline(parts) == [("a/x", [0, 1]), 2, ("c", [("y", [3, 4]), 5])]
    assert parts[1].label == "b"


def test_a_module_that_is_left_and_entered_again_is_two_groups():
    members = chain("a/Mul", "a/Add", "b/Relu", "a/Mul", "a/Add")
    assert outline(group(members, 300)) == [("a", [0, 1]), 2, ("a", [3, 4])]


def test_a_node_without_a_module_does_not_split_the_one_around_it():
    members = chain("a/Mul", "Tanh", "Exp", "a/Add", "Relu", "b/Mul")
    assert outline(group(members, 300)) == [("a", [0, 1, 2, 3]), 4, 5]


def test_only_layers_that_are_alike_are_counted():
    members = chain(*(f"layer.{n}/{op}" for n in range(4) for op in ("Mul", "Add")))
    members[7] = member("layer.3/Add", [6], likeness="wider")
    assert [(part.label, part.repeats) for part in group(members, 300)] == [("layer.0 … layer.2", 3), ("layer.3", 1)]


def test_without_modules_the_words_of_names_group():
    members = chain(*(f"{stage}_{step}" for stage in ("stem", "body", "head") for step in "abcdefghijklmno"))
    assert [(part.label, len(part.members)) for part in group(members, 300)] == [
        ("stem", 15),
        ("body", 15),
        ("head", 15),
    ]


def test_numbered_operators_do_not_group():
    members = chain(*(f"{op}_{n}" for n in range(20) for op in ("Conv", "Add", "Add")))
    assert outline(group(members, 300)) == list(range(60))


def test_numbered_inputs_are_one_group():
    inputs = [member(name, [])._replace(stays_out=True) for name in ("ids", *(f"past.{n}.key" for n in range(4)))]
    parts = group([*inputs, member("Concat", range(5))], 300)
    assert outline(parts) == [0, ("past.0.key … past.3.key", [1, 2, 3, 4]), 5]


def test_too_many_boxes_are_divided():
    parts = group(chain(*(f"n{n}" for n in range(25))), 10)
    assert [part.label for part in parts] == ["n0 … n9", "n10 … n19", "n20 … n24"]


@pytest.mark.parametrize("seed", range(40))
def test_each_node_is_in_one_place_and_groups_form_no_cycle(seed):
    rng = random.Random(seed)
    steps = ["a.0", "a.1", "b"]
    members = [
        member(
            rng.choice("//_").join([*rng.choices(steps, k=rng.randrange(4)), "Add"]),
            rng.sample(range(max(n - 6, 0), n), min(n, rng.randrange(3))),
        )
        for n in range(90)
    ]
    waiting = [(list(range(90)), group(members, 12))]
    for held, parts in waiting:
        assert sorted(number for part in parts for number in part.members) == held
        assert len(parts) <= 12
        owners = {number: part for part in parts for number in part.members}
        sources = {part: {owners.get(s) for n in part.members for s in members[n].sources} - {part} for part in parts}
        TopologicalSorter(sources).prepare()
        waiting += [(part.members, part.parts) for part in parts if part.parts]
