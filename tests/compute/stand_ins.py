"""The sandbox's Nova boots no guest, so this starts each server's agent from the user data that Nova got."""

import base64
import shutil
import threading
from contextlib import contextmanager

import yaml
from keystoneauth1.adapter import Adapter

from overcloud_pack.sandbox.agent import Agent


def _read_agent_config(server):
    user_data = yaml.safe_load(base64.b64decode(server.get("OS-EXT-SRV-ATTR:user_data") or "")) or {}
    for file in user_data.get("write_files", ()):
        if file["path"].endswith("agent.conf"):
            return base64.b64decode(file["content"]).decode() if file.get("encoding") else file["content"]
    return None


@contextmanager
def boot_agents(sandbox, project_id):
    nova = Adapter(sandbox.session("admin"), service_type="compute", default_microversion="2.3")
    agents, ended = {}, threading.Event()

    def watch():
        while not ended.wait(2):
            query = {"all_tenants": True, "project_id": project_id, "status": "ACTIVE"}
            for server in nova.get("/servers/detail", params=query).json()["servers"]:
                if server["id"] not in agents and (config := _read_agent_config(server)):
                    agents[server["id"]] = Agent(sandbox, server["id"])
                    agents[server["id"]].start(config)

    watching = threading.Thread(target=watch)
    watching.start()
    try:
        yield
    finally:
        ended.set()
        watching.join()
        for agent in agents.values():
            agent.stop()
            shutil.rmtree(agent.folder, ignore_errors=True)
