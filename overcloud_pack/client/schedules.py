"""The work that a cron trigger can do."""

from dataclasses import dataclass

from overcloud_pack.client.jobs import DEPLOYMENT, MAINTENANCE


@dataclass(frozen=True)
class Work:
    text: str
    of_one_plan: bool = False
    kept: int | None = None
    enforce: bool = False
    """Without it, a check that finds something still succeeds."""


WORK = {
    f"{MAINTENANCE}.backup_plan": Work("Back up the plan", of_one_plan=True, kept=14),
    f"{DEPLOYMENT}.detect_drift": Work("Check the stack for drift", of_one_plan=True, enforce=True),
    f"{MAINTENANCE}.verify_plan": Work("Check that the plan is whole", of_one_plan=True),
    f"{MAINTENANCE}.backup_plans": Work("Back up every plan", kept=14),
    f"{MAINTENANCE}.check_drift": Work("Check every stack for drift"),
    f"{MAINTENANCE}.check_agents": Work("Check that every server's agent answers"),
    f"{MAINTENANCE}.prune_plans": Work("Delete every plan's old revisions", kept=50),
}
