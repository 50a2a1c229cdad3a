"""Multiplayer: a server that owns the world, and clients that predict their own character."""

from gas.net.client import Client, Scene, join
from gas.net.effects import SeenEffect
from gas.net.link import Link
from gas.net.packets import NetError
from gas.net.players import Player
from gas.net.server import Server
from gas.net.transports import Connection, Listener

__all__ = [
    "Client",
    "Connection",
    "Link",
    "Listener",
    "NetError",
    "Player",
    "Scene",
    "SeenEffect",
    "Server",
    "join",
]
