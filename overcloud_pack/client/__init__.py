"""A thin client of Mistral, for the command line, the dashboard, the sandbox and the tests.

It runs inside Horizon too, so it imports only what Horizon and mistral-dashboard bring.
"""

from overcloud_pack.client.actions import read, result_of
from overcloud_pack.client.executions import Client, ClientError, Execution, Refused, explained
from overcloud_pack.client.handle import Job
from overcloud_pack.client.install import install_workbooks
from overcloud_pack.client.plans import Plan, Plans
from overcloud_pack.client.systems import System
from overcloud_pack.client.transfer import download, start_privately, upload, uploaded

__all__ = [
    "Client",
    "ClientError",
    "Execution",
    "Job",
    "Plan",
    "Plans",
    "Refused",
    "System",
    "download",
    "explained",
    "install_workbooks",
    "read",
    "result_of",
    "start_privately",
    "upload",
    "uploaded",
]
