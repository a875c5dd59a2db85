"""Commands on a local engine beside the same through the cloud's Mistral, and with a far object store."""

import itertools
import statistics
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import click

from overcloud_pack.sandbox import Sandbox
from tests.bench.agent_calls import seconds
from tests.system.support.laptops import Laptop, write_project

DELAY = 0.05


@contextmanager
def far_store(url):
    """Yields the address of a slow way to the store, and the list of its requests."""
    store, seen = urlsplit(url), []

    class Relay(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def relay(self):
            seen.append(self.path)
            time.sleep(DELAY)
            link = HTTPConnection(store.netloc)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            link.request(self.command, self.path, body, dict(self.headers))
            reply = link.getresponse()
            content = reply.read()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            if not reply.getheader("Content-Length"):
                self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{store.path}", seen
        server.shutdown()


def time_first_commands(laptop, plan, rounds):
    def start_afresh():
        laptop("engine", "stop", "--force")
        return seconds(lambda: laptop("history", plan))

    return statistics.median(start_afresh() for _ in range(rounds))


def measure_idle(engine, wait=30):
    time.sleep(20)
    before = sum(engine.cpu_times()[:2])
    time.sleep(wait)
    return engine.memory_info().rss / 1e6, 100 * (sum(engine.cpu_times()[:2]) - before) / wait


@click.command()
@click.option("--rounds", default=7, show_default=True, help="Samples of each command.")
def main(rounds):
    """Print medians. Exits with 1 if a target is missed."""
    sandbox, plan, numbers = Sandbox(), f"bench-{uuid.uuid4().hex[:8]}", itertools.count()
    sandbox.up()
    commands = {"history": lambda: (), "set": lambda: [f"note=n{next(numbers)}"], "preview": lambda: ()}
    with (
        tempfile.TemporaryDirectory() as folder,
        far_store(sandbox.client("demo").endpoint("object-store")) as (url, seen),
        Laptop(sandbox, Path(folder, "near")) as local,
        Laptop(sandbox, Path(folder, "far"), OS_OBJECT_STORE_ENDPOINT_OVERRIDE=url) as far,
    ):
        cloud = Laptop(sandbox, Path(folder, "cloud"), engine="cloud")
        cloud("deploy", plan, "-t", write_project(Path(folder, "site")) / "main.yaml")

        def sample(laptop, verb):
            seen.clear()
            return seconds(lambda: laptop(verb, plan, *commands[verb]())), len(seen)

        # The shapes take turns, and the first round warms them.
        pairs = [(laptop, verb) for verb in commands for laptop in (cloud, local, far)]
        samples = [{pair: sample(*pair) for pair in pairs} for _ in range(rounds + 1)][1:]
        taken = {pair: statistics.median(found[pair][0] for found in samples) for pair in pairs}
        for verb in commands:
            requests = statistics.median(found[far, verb][1] for found in samples)
            times = ", ".join(f"{taken[laptop, verb]:.2f}" for laptop in (cloud, local, far))
            click.echo(f"{verb}: cloud, local and far {times} s; {requests:.0f} requests to the store")
        megabytes, percent = measure_idle(local.list_engines()[0])
        figures = {
            **{
                f"{verb}, local to cloud": (taken[local, verb] / taken[cloud, verb], 1.2) for verb in commands
            },
            "seconds for a far set": (taken[far, "set"], 2.5),
            "seconds more at first": (time_first_commands(local, plan, rounds) - taken[local, "history"], 5),
            "MB of memory": (megabytes, 250),
            "percent of a core when idle": (percent, 1),
        }
        cloud("undeploy", plan, "--yes")
        cloud("delete", plan, "--yes")
    for what, (figure, most) in figures.items():
        click.echo(f"{what}: {figure:.2f} (at most {most})")
    raise SystemExit(any(figure > most for figure, most in figures.values()))


if __name__ == "__main__":
    main()
