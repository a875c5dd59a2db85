"""oslo.messaging within one process. Its own driver for that looks for messages only every 50 ms."""

import threading
from typing import Any

from oslo_messaging._drivers import base, impl_fake

_delivered = threading.Condition()


class _Listener(impl_fake.FakeListener):  # type: ignore[misc]
    @base.batch_poll_helper  # type: ignore[untyped-decorator]
    def poll(self, timeout: float | None = None) -> Any:
        with _delivered:
            return _delivered.wait_for(self._take_message, timeout)

    def _take_message(self) -> Any:
        for target in self._targets:
            context, message, replies, requeue = self._exchange_manager.get_exchange(target.exchange).poll(
                target, None
            )
            if message is not None:
                return impl_fake.FakeIncomingMessage(context, message, replies, requeue)
        return None


class _Exchange(impl_fake.FakeExchange):  # type: ignore[misc]
    def deliver_message(self, *arguments: Any, **options: Any) -> None:
        with _delivered:
            super().deliver_message(*arguments, **options)
            _delivered.notify_all()


class _Exchanges:
    _only = _Exchange("mistral")

    def get_exchange(self, _name: str | None) -> _Exchange:
        return self._only

    def cleanup(self) -> None:
        """The process ends without cleaning up."""


class Driver(impl_fake.FakeDriver):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._exchange_manager = _Exchanges()

    def listen(self, target: Any, batch_size: int, batch_timeout: float) -> Any:
        listener = _Listener(self._exchange_manager, [target, target(server=None)])
        return base.PollStyleListenerAdapter(listener, batch_size, batch_timeout)
