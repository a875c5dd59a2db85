"""After any two faults and a repair, no surviving edit is lost and no password has changed."""

import pytest

from tests.support import store_faults

PAIRS = store_faults.PAIRS


@pytest.mark.sweep
@pytest.mark.parametrize("first_seed", range(len(PAIRS)), ids=["+".join(pair) for pair in PAIRS])
def test_a_pair_of_faults(first_seed):
    for seed in range(first_seed, 5 * len(PAIRS), len(PAIRS)):
        store_faults.run(seed)


@pytest.mark.parametrize(
    "seed",
    [240, 7854, 9897],
    ids=["a file cut in a password", "a cut file and a lost pack", "a lost parent of an unfinished revision"],
)
def test_a_rare_sequence(seed):
    store_faults.run(seed)
