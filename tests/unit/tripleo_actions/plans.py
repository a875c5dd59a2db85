from overcloud_pack import yaml_io
from tripleo_actions.plan.files import Plan


def plan_of(files=(), **settings):
    """A plan from data or bytes by path, with `settings` as its plan environment."""
    everything = {"plan-environment.yaml": settings, "overcloud.yaml": {}, **dict(files)}
    return Plan("web").changed(
        {path: item if isinstance(item, bytes) else yaml_io.dump(item) for path, item in everything.items()}
    )
