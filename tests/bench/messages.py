"""What the Zaqar publisher adds to a workflow. Run: python -m tests.bench.messages"""

import statistics
import time
import timeit
from types import SimpleNamespace

from overcloud_pack.messages.publisher import Publisher
from overcloud_pack.sandbox import Sandbox

WORKFLOW = "tripleo.plan_management.v1.list_plans"
RUNS = 25
EVENTS = 100_000


def median_milliseconds(client):
    def once():
        began = time.perf_counter()
        execution = client.start(WORKFLOW)
        while client.get(execution.id).state != "SUCCESS":
            time.sleep(0.01)
        return (time.perf_counter() - began) * 1000

    return statistics.median(once() for _ in range(RUNS))


def main():
    context = SimpleNamespace(service_catalog={"catalog": [{"type": "other"}] * 20})
    publish, data = Publisher().publish, {"workflow_name": WORKFLOW}
    seconds = timeit.timeit(lambda: publish(context, "id", data, "WORKFLOW_SUCCEEDED", None), number=EVENTS)
    print(f"An event, where the catalog has no Zaqar: {seconds / EVENTS * 1e6:.1f} µs")
    sandbox = Sandbox()
    sandbox.up()
    zaqar = "with" if "zaqar" in sandbox.shape.extras else "without"
    for title, settings in (("off", {"notifier.notify": "[]"}), ("on", None)):
        sandbox.restart("mistral-engine", settings=settings)
        took = median_milliseconds(sandbox.client("other"))
        print(f"list_plans {zaqar} Zaqar, publisher {title}: {took:.0f} ms")


if __name__ == "__main__":
    main()
