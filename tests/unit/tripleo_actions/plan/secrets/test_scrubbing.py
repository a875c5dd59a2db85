import random

from tripleo_actions.plan.secrets.scrubbing import Scrubber


class WithoutShortcut(Scrubber):
    def _may_hold(self, text):
        return True


def test_ruling_text_out_quickly_never_lets_a_secret_through():
    chance, masked = random.Random(1), 0

    def word():
        return "".join(chance.choices("abAB01" * 6 + "'\" \n/é", k=chance.choice([3, 6, 12, 14, 30])))

    for _ in range(200):
        values = [word() for _ in range(3)]
        quick, plain = (kind(values, 5, quoted=True) for kind in (Scrubber, WithoutShortcut))
        parts = [*plain._spellings, *(value[chance.randrange(4) : -1] for value in values)]
        for _ in range(10):
            text = chance.choice(["", " "]).join(chance.choice([word(), chance.choice(parts)]) for _ in "12")
            assert (quick.text(text), quick.finds(text)) == (plain.text(text), plain.finds(text))
            masked += quick.text(text) != text
    assert 500 < masked < 1900
