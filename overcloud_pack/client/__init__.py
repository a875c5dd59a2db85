"""A thin client of Mistral, for the command line, the sandbox and the tests."""

from overcloud_pack.client.executions import Client, ClientError, Execution, explained
from overcloud_pack.client.install import install_workbooks
from overcloud_pack.client.secrets import set_secrets
from overcloud_pack.client.transfer import download, uploaded

__all__ = [
    "Client",
    "ClientError",
    "Execution",
    "download",
    "explained",
    "install_workbooks",
    "set_secrets",
    "uploaded",
]
