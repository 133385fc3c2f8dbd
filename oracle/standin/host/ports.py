"""Named services that tool families share, each opened on first use."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from standin.errors import TaiError

if TYPE_CHECKING:
    from standin.host.host import Host

__all__ = ["Ports"]

T = TypeVar("T")


class PortNotWired(TaiError):
    def __init__(self, name: str) -> None:
        super().__init__(f"port not wired: {name}")


class Ports:
    """The open ports of a host. Those named in unwired are left out."""

    def __init__(self, unwired: Iterable[str] = ()) -> None:
        self._unwired = frozenset(unwired)
        self._open: dict[str, Any] = {}
        self._lock = threading.RLock()

    def fresh(self) -> "Ports":
        """Returns ports that leave out the same names, with none open."""
        return Ports(self._unwired)

    def get(self, name: str, wire: Callable[[], T]) -> T:
        if name in self._unwired:
            raise PortNotWired(name)
        with self._lock:
            if name not in self._open:
                self._open[name] = wire()
            service: T = self._open[name]
            return service

    def close(self) -> None:
        """Closes the ports that have a close method, the latest first."""
        with self._lock:
            services = list(self._open.values())
        for service in reversed(services):
            if hasattr(service, "close"):
                service.close()


@dataclass(frozen=True)
class Port(Generic[T]):
    """A family declares a port in its own module: a name, and how to open the real thing."""

    name: str
    wire: Callable[["Host"], T]

    def of(self, host: "Host") -> T:
        return host.ports.get(self.name, lambda: self.wire(host.origin or host))
