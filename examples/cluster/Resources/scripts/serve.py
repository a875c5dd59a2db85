#!/usr/bin/env python3
"""Tells the cluster which version a member serves, or that it serves none for now."""

import json
import os
from urllib.request import ProxyHandler, Request, build_opener

given = os.environ
state = {given["member"]: given["version"] if given["serve"] == "true" else None}
request = Request(given["url"], json.dumps(state).encode(), {"X-Token": given["token"]}, method="PUT")
with build_opener(ProxyHandler({})).open(request, timeout=30):
    print(json.dumps(state))
