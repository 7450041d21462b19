"""Setting a node's parameters while a camera plays to it."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from saliency_ros.bench.findings import Finding
from saliency_ros.bench.probe import Probe
from saliency_ros.parameters.definitions import Definition

_INVALID = (float("nan"), -7, 1e12, [1, 2], "wrong")


class Change(NamedTuple):
    """A parameter's new value, and whether the node should take it."""

    name: str
    value: object
    valid: bool = True


def random_change(known: Mapping[str, Definition], rng: random.Random) -> Change:
    """Draw an invalid value half of the time; a valid number is often at one of its bounds."""
    name = rng.choice(sorted(known))
    item = known[name]
    if rng.random() < 0.5:
        free_text = isinstance(item.default, str) and not item.choices
        return Change(name, rng.choice(_INVALID[:1] if free_text else _INVALID), False)
    if item.bounds:
        number = rng.choice([*item.bounds, rng.uniform(*item.bounds)])
        return Change(name, type(item.default)(number))
    if name == "fixed_frame":
        return Change(name, rng.choice(("", "odom")))
    either = (True, False) if isinstance(item.default, bool) else (item.default,)
    return Change(name, rng.choice(item.choices or either))


class ParameterCalls:
    """Makes one call at a time, and ten a second at most."""

    def __init__(self, probe: Probe, change: Callable[[], Change]) -> None:
        self._probe, self._change = probe, change
        self._seconds: list[float] = []
        self._sent = self._right = 0
        probe.set_parameters({})

    def during(self, messages: Iterable[Any]) -> Iterator[Any]:
        """Pass the frames on, and call between them."""
        last = 0.0
        for message in messages:
            if self._sent == len(self._seconds) and time.monotonic() > last + 0.1:
                last = time.monotonic()
                self._call(last)
            yield message

    def _call(self, start: float) -> None:
        name, value, valid = self._change()

        def answered(future: Any) -> None:
            self._seconds.append(time.monotonic() - start)
            self._right += future.result().result.successful == valid

        self._sent += 1
        self._probe.request_parameters({name: value}).add_done_callback(answered)

    def finding(self, what: str) -> Finding:
        """Judge the calls: each must have had the right answer within a second."""
        self._probe.until(lambda: len(self._seconds) == self._sent, what="the last answer")
        slowest = max(self._seconds, default=float("inf"))
        figure = f"{self._right} of {self._sent} right, slowest {1e3 * slowest:.0f} ms"
        return Finding(what, figure, self._right == self._sent and slowest < 1)
