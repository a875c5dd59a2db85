"""Ways to look at a running sandbox."""

import configparser

import psutil


def pids(sandbox):
    return {name: process.pid for name, process in sandbox.status().items()}


def family(sandbox):
    """The sandbox's processes and their descendants."""
    parents = [psutil.Process(pid) for pid in pids(sandbox).values() if pid]
    return [process for parent in parents for process in (parent, *parent.children(recursive=True))]


def addresses(sandbox):
    """Every address that the sandbox is bound or connected to."""
    ours = {process.pid for process in family(sandbox)}
    sockets = [socket for socket in psutil.net_connections("inet") if socket.pid in ours]
    return {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end}


def mistral_settings(sandbox):
    config = configparser.ConfigParser(interpolation=None)
    config.read(sandbox.mistral_config)
    return config
