"""Times a step and counts its HTTP requests. The peer's own Python imports this too."""

import json
import time
import types

import requests.adapters
from heatclient.exc import HTTPNotFound

_sent = []
_send = requests.adapters.HTTPAdapter.send


def _counted(adapter, request, **options):
    _sent.append(request.url)
    return _send(adapter, request, **options)


def measure(step, work):
    """Print one line of JSON."""
    requests.adapters.HTTPAdapter.send = _counted
    _sent.clear()
    began = time.perf_counter()
    work()
    print(
        json.dumps({"step": step, "seconds": time.perf_counter() - began, "requests": len(_sent)}), flush=True
    )


def absent_heat():
    """A Heat that has no stack, and accepts everything at once."""

    def absent(*_, **__):
        raise HTTPNotFound

    def preview(template, **_):
        # The forecast has Heat evaluate a function as the one resource `result`.
        unanswered = [{"properties": {"value": None}}] * ("result" in template["resources"])
        return types.SimpleNamespace(resources=unanswered)

    stacks = types.SimpleNamespace(
        list=lambda **_: [],
        get=absent,
        environment=absent,
        validate=lambda **_: {"Description": "", "Parameters": {}},
        preview=preview,
        create=lambda **_: {},
    )
    nothing = types.SimpleNamespace(get=absent)
    return types.SimpleNamespace(stacks=stacks, resources=nothing, resource_types=nothing)
