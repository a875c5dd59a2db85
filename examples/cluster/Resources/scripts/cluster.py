#!/usr/bin/env python3
"""A toy cluster: `start SETTINGS` serves the list of members, and `join SETTINGS` adds one to it."""

import hmac
import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, Request, build_opener


def start(settings):
    cluster = {"name": settings["name"], "members": [settings["member"]], "serving": {}}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(cluster).encode())

        def do_POST(self):
            self.change(lambda member: cluster.update(members=sorted({*cluster["members"], member})))

        def do_PUT(self):
            self.change(lambda versions: cluster["serving"].update(json.loads(versions)))

        def change(self, apply):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if not hmac.compare_digest(self.headers.get("X-Token", ""), settings["token"]):
                return self.send_error(403)
            apply(body)
            return self.do_GET()

    address = settings["address"]
    server = HTTPServer((address, 0), Handler)
    if os.fork() == 0:
        # The agent waits until nobody holds the script's output.
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        server.serve_forever()
    return {"url": f"http://{address}:{server.server_port}/"}


def join(settings):
    request = Request(settings["url"], settings["member"].encode(), {"X-Token": settings["token"]})
    with build_opener(ProxyHandler({})).open(request, timeout=30) as reply:
        return {"joined": json.load(reply)["name"]}


if __name__ == "__main__":
    print(json.dumps({"start": start, "join": join}[sys.argv[1]](json.loads(sys.argv[2]))))
