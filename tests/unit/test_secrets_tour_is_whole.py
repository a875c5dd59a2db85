"""A new command must join the tour that searches for leaked secrets."""

from tests.system.support.secrets_tour import NOT_ABOUT_PLANS, STOPS, all_commands


def test_the_tour_has_every_command():
    commands = [command for command in all_commands() if not command.startswith(NOT_ABOUT_PLANS)]
    absent = [name for name in commands if not any(f"{stop.line} ".startswith(f"{name} ") for stop in STOPS)]
    assert absent == [], "Add each to STOPS in tests/system/support/secrets_tour.py."
