"""The fuzzer's quick twin, and the texts that the fuzzer found."""

import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.robustness.forms import samples
from tests.robustness.invariants import assert_sound
from tests.robustness.mutations import SCRAPS, mutate

SAMPLES = samples()
SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])
OFFSETS = st.lists(st.integers(0, 10_000), min_size=2, max_size=2)
PROGRAM = "x = @param:x -> float_type, {1, 4}, {4, 1}\n"


@settings(SEEDED, max_examples=100)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 1 << 30), st.integers(1, 3), OFFSETS)
def test_a_changed_graph(name, seed, changes, offsets):
    rng, text = random.Random(seed), SAMPLES[name]
    for _ in range(changes):
        text = mutate(rng, text, SAMPLES[name])
    assert_sound(text, offsets)


@settings(SEEDED, max_examples=50)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 400), st.lists(st.sampled_from(SCRAPS) | st.text()), OFFSETS)
def test_a_graph_that_trails_off_into_junk(name, length, junk, offsets):
    assert_sound(SAMPLES[name][:length] + "".join(junk), offsets)


@pytest.mark.parametrize(
    "text",
    [
        PROGRAM + "y = transpose[permu\ufefftation={1, 0}](x)\n",
        f'module: "main"\nmodule: "main"\n{PROGRAM}y = multibroadcast[out_lens={{4, 3}}](x)\nr = @return(y)\n',
    ],
    ids=["a byte order mark inside a word", "a fault in a module that nothing calls"],
)
def test_found_by_the_fuzzer(text):
    assert_sound(text, [0])
