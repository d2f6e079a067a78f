"""Keeps the targets of `make fuzz` working."""

import pytest

from tests.fuzz.parsers import PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_parser_takes_its_seeds_and_survives_their_halves(name):
    for seed in PARSERS[name].seeds:
        PARSERS[name].read(seed)
        PARSERS[name].try_on(seed[: len(seed) // 2])
