"""One AMQP connection. Each try of a task makes its own, so a dead link costs one try."""

import ssl
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import amqp

from murano_actions import config
from murano_actions.broker import signing, tls
from murano_actions.broker.addresses import Address
from murano_actions.config import GROUP, require_option, settings
from murano_actions.errors import BrokerUnavailable
from overcloud_pack.errors import Misconfigured
from overcloud_pack.services.service_errors import translate_errors

SILENCE_SECONDS = 10

# Murano's engine could not declare its queues again if they differed in this.
_MURANO_QUEUE = {"x-expires": 86_400_000}
_UNCOLLECTED_REPLIES = {"x-message-ttl": 14 * 86_400_000}
_TRANSIENT, _PERSISTENT = 1, 2
# Replies that come this close together are handled as one.
_LINGER_SECONDS = 0.01


@dataclass(frozen=True)
class QueueState:
    messages: int
    consumers: int


@dataclass(frozen=True)
class Delivery:
    body: bytes
    message_id: str | None
    tag: int


class Link:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._channel = self._open_channel()

    def inspect(self, queue: str) -> QueueState | None:
        try:
            _, messages, consumers = self._channel.queue_declare(queue, passive=True)
        except amqp.NotFound:
            self._channel = self._open_channel()
            return None
        return QueueState(messages, consumers)

    def declare(self, address: Address) -> None:
        """Make whichever of the agent's queues is missing."""
        for queue, arguments in ((address.plans, {}), (address.results, _UNCOLLECTED_REPLIES)):
            if self.inspect(queue) is None:
                arguments = arguments if address.user else _MURANO_QUEUE
                self._channel.queue_declare(queue, durable=True, auto_delete=False, arguments=arguments)
        self.route_results(address)

    def route_results(self, address: Address) -> None:
        if address.user:
            self._channel.exchange_declare(address.results, "fanout", durable=True, auto_delete=False)
            self._channel.queue_bind(address.results, address.results)

    def delete(self, address: Address) -> None:
        self._channel.queue_delete(address.plans)
        self._channel.queue_delete(address.results)
        self._channel.exchange_delete(address.results)

    def publish(self, address: Address, call_id: str, plan: str, seconds: float) -> None:
        """Return once the broker has the plan on disk. It drops the plan if `seconds` pass in the queue."""
        message = _make_message(address, call_id, plan, seconds, _PERSISTENT)
        self._channel.basic_publish_confirm(
            message, routing_key=address.plans, mandatory=True, confirm_timeout=SILENCE_SECONDS
        )

    def offer(self, address: Address, call_id: str, plan: str, seconds: float) -> None:
        """Send without waiting for the disk. It is for a sender that repeats a plan until it is answered."""
        message = _make_message(address, call_id, plan, seconds, _TRANSIENT)
        self._channel.basic_publish(message, routing_key=address.plans)

    def listener(self) -> "Listener":
        return Listener(self._connection, self._open_channel())

    def tap(self) -> "Tap":
        return Tap(self._connection, self._open_channel)

    def replies(self, address: Address, seconds: float, priority: int) -> Iterator[Delivery]:
        """The replies that wait or come within `seconds`. Those not acknowledged go back to the queue."""
        end = time.monotonic() + seconds
        while message := self._channel.basic_get(address.results):
            yield _make_delivery(message)
            if time.monotonic() > end + SILENCE_SECONDS:
                return
        if seconds > 0:
            yield from self._listen(address.results, end, priority)

    def acknowledge(self, delivery: Delivery) -> None:
        self._channel.basic_ack(delivery.tag)

    def _listen(self, queue: str, end: float, priority: int) -> Iterator[Delivery]:
        arrived: deque[Any] = deque()
        self._channel.basic_consume(queue, callback=arrived.append, arguments={"x-priority": priority})
        while (left := end - time.monotonic()) > 0:
            if arrived:
                yield _make_delivery(arrived.popleft())
            else:
                with suppress(TimeoutError):
                    self._connection.drain_events(timeout=left)

    def _open_channel(self) -> Any:
        channel = self._connection.channel()
        channel.auto_decode = False
        return channel


class Listener:
    """Hears the replies of many agents. Those not acknowledged go back to their queues."""

    def __init__(self, connection: Any, channel: Any) -> None:
        self._connection, self._channel = connection, channel
        self._queues: set[str] = set()
        self._arrived: list[tuple[Address, Delivery]] = []

    def add(self, address: Address) -> None:
        if address.results not in self._queues:
            self._queues.add(address.results)
            self._channel.basic_consume(
                address.results,
                callback=lambda message: self._arrived.append((address, _make_delivery(message))),
            )

    def arrivals(self, seconds: float) -> list[tuple[Address, Delivery]]:
        """What has come, or else the first replies to come within `seconds`."""
        end = time.monotonic() + seconds
        with suppress(TimeoutError):
            while time.monotonic() < end:
                self._connection.drain_events(timeout=_LINGER_SECONDS if self._arrived else seconds)
        arrived, self._arrived = self._arrived, []
        return arrived

    def acknowledge(self, delivery: Delivery) -> None:
        self._channel.basic_ack(delivery.tag)


class Tap:
    """Gets a copy of each reply of some agents, in a queue that ends with the connection."""

    def __init__(self, connection: Any, open_channel: Callable[[], Any]) -> None:
        self._connection, self._open_channel = connection, open_channel
        self._exchanges: set[str] = set()
        self._arrived: list[tuple[str, str | None]] = []
        consuming = open_channel()
        self._queue = f"listener.{uuid.uuid4().hex}"
        consuming.queue_declare(self._queue, exclusive=True)
        consuming.basic_consume(self._queue, no_ack=True, callback=self._note)
        # The broker closes a channel that names a missing exchange.
        self._channel, self._answered_at = open_channel(), time.monotonic()

    def follow(self, exchanges: set[str], again: set[str]) -> None:
        """An exchange that was deleted and made anew has lost its bindings, so some are bound `again`."""
        for exchange in self._exchanges - exchanges:
            self._change(self._channel.queue_unbind, exchange)
        for exchange in (exchanges - self._exchanges) | again:
            self._change(self._channel.queue_bind, exchange)
        self._exchanges = exchanges

    def arrivals(self, seconds: float) -> list[tuple[str, str | None]]:
        """The exchange and the message id of what has come. Raises if the link has gone silent."""
        if time.monotonic() > self._answered_at + SILENCE_SECONDS:
            self._channel.queue_declare(self._queue, passive=True)
            self._answered_at = time.monotonic()
        with suppress(TimeoutError):
            self._connection.drain_events(timeout=seconds)
        arrived, self._arrived = self._arrived, []
        return arrived

    def _change(self, method: Callable[[str, str], Any], exchange: str) -> None:
        try:
            method(self._queue, exchange)
        except amqp.NotFound:
            self._channel = self._open_channel()

    def _note(self, message: Any) -> None:
        self._arrived.append((message.delivery_info["exchange"], message.properties.get("message_id")))


def _make_message(address: Address, call_id: str, plan: str, seconds: float, delivery_mode: int) -> Any:
    return amqp.Message(
        plan.encode(),
        content_type="text/plain",
        content_encoding="utf-8",
        delivery_mode=delivery_mode,
        message_id=call_id,
        reply_to=address.results,
        expiration=str(int(seconds * 1000)),
        application_headers={"signature": signing.make_signature(address.plans, plan)},
    )


def _make_delivery(message: Any) -> Delivery:
    return Delivery(bytes(message.body or b""), message.properties.get("message_id"), message.delivery_tag)


@contextmanager
def connect() -> Iterator[Link]:
    connection = _make_connection()
    try:
        connection.connect()
        connection.sock.settimeout(SILENCE_SECONDS)
        # An error of Swift's client is an OSError too, and must not pass for the broker's.
        with translate_errors():
            yield Link(connection)
        # The work is done; at worst an acknowledged reply is delivered again.
        with suppress(OSError, amqp.AMQPError):
            connection.close()
    except ssl.SSLCertVerificationError as error:
        cause = f"{error.verify_message}. See host and ca_certs in [{GROUP}]"
        raise Misconfigured(f"The agents' broker failed the TLS check: {cause}.") from None
    except (amqp.AccessRefused, amqp.NotAllowed):
        raise Misconfigured(
            f"The agents' broker refused login, password or virtual_host in [{GROUP}]."
        ) from None
    except (OSError, amqp.AMQPError, amqp.exceptions.MessageNacked) as error:
        over = f"port {tls.choose_port()}, {'with' if tls.is_used() else 'without'} TLS"
        raise BrokerUnavailable(
            f"The agents' broker is unavailable on {over} ({type(error).__name__})."
        ) from None
    finally:
        connection.collect()


def _make_connection() -> Any:
    host, port = require_option("host"), tls.choose_port()
    checks = {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": host}
    if config.read_file_content("ca_certs"):
        checks["ca_certs"] = settings.ca_certs
    return amqp.Connection(
        f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        userid=require_option("login"),
        password=require_option("password"),
        virtual_host=settings.virtual_host,
        ssl=tls.is_used() and checks,
        connect_timeout=SILENCE_SECONDS,
    )
