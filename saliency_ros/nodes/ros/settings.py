"""A settings dataclass as a node's ROS parameters."""

import itertools
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from saliency_ros.base.errors import InputError
from saliency_ros.parameters.definitions import (
    Definition,
    belongs_to_ros,
    definitions,
    unknown,
    updated,
    value_of,
)
from saliency_ros.parameters.files import OUR_NAMES, misaddressed, overruling
from saliency_ros.parameters.live_values import LiveValues

T = TypeVar("T")
_SIM_TIME = "use_sim_time"


def overrides(node: Node) -> dict[str, Any]:
    """Return what the command line and parameter files gave. rclpy has no public way to ask."""
    given = {name: given.value for name, given in node._parameter_overrides.items()}
    with suppress(InputError, OSError):  # ROS has taken the files, and PyYAML is a little stricter
        given.update(overruling(sys.argv, node.get_fully_qualified_name()))
    return given


def parameter_files() -> list[Path]:
    """List the files on this process's command line."""
    return [Path(path) for flag, path in itertools.pairwise(sys.argv) if flag == "--params-file"]


class LiveSettings(Generic[T]):
    """`value` is a frozen snapshot, replaced whole, so that any thread may read it.

    `ignored` says what was given at the start and has no effect: `unknown_names`, the names of no
    parameter, and what is `misaddressed` in a file under another node's name.
    """

    def __init__(
        self,
        node: Node,
        defaults: T,
        check: Callable[[T], None] | None = None,
        check_whole: Callable[[T], None] | None = None,
        checked: Collection[str] | None = None,
    ) -> None:
        """Either check may refuse settings with InputError, for reasons beyond their ranges.

        `check` runs when one of the `checked` parameters is set, which by default is any.
        `check_whole` sees only values that come together: at the start, or in an atomic set.
        `ros2 param load` sets a file's values one by one, and they may disagree on the way.
        """
        self._check = check
        self._check_whole = check_whole
        self._known = definitions(defaults.__class__)
        self._checked = set(checked or self._known)
        given = overrides(node)
        self.value = updated(defaults, {name: given[name] for name in given if name in self._known})
        if check_whole:
            check_whole(self.value)
        self._logger, self._live = node.get_logger(), LiveValues()
        kept = dict(self._live.values)
        if _SIM_TIME in kept:
            node.set_parameters([Parameter(_SIM_TIME, value=kept.pop(_SIM_TIME))])
        self.value = updated(self.value, kept)
        self.unknown_names = [
            name
            for name in given
            if name not in {*self._known, *OUR_NAMES} and not belongs_to_ros(name)
        ]
        self.misaddressed = self._misaddressed(node)
        self.ignored = [
            unknown(name, self._known) for name in self.unknown_names
        ] + self.misaddressed
        for complaint in self.ignored:
            node.get_logger().warning(complaint)
        for name, definition in self._known.items():
            value = value_of(self.value, name)
            node.declare_parameter(name, value, _descriptor(definition), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def _misaddressed(self, node: Node) -> list[str]:
        complaints, name = [], node.get_fully_qualified_name()
        for path in parameter_files():
            with suppress(InputError):  # ROS has taken the file, and PyYAML is a little stricter
                complaints += misaddressed(path, name, self._known)
        return complaints

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {given.name: given.value for given in parameters if given.name in self._known}
        try:
            value = updated(self.value, changes)
            if self._check and changes.keys() & self._checked:
                self._check(value)
            if self._check_whole and len(changes) > 1:
                self._check_whole(value)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        except Exception as error:  # rclpy would leave the caller without an answer
            return SetParametersResult(successful=False, reason=f"{', '.join(changes)}: {error!r}")
        self.value = value
        changes.update({p.name: p.value for p in parameters if _is_sim_time(p)})
        try:
            self._live.keep(changes)
        except OSError as error:
            self._logger.error(f"cannot keep this value, so the node will not restart: {error}")
        return SetParametersResult(successful=True)


def _is_sim_time(parameter: Parameter) -> bool:
    return parameter.name == _SIM_TIME and isinstance(parameter.value, bool)


def _descriptor(definition: Definition) -> ParameterDescriptor:
    # Typing is dynamic so that `5` serves for 5.0; Definition.check holds values to their type.
    descriptor = ParameterDescriptor(description=definition.description, dynamic_typing=True)
    if definition.choices:
        descriptor.additional_constraints = f"one of {definition.allowed}"
    elif definition.bounds and isinstance(definition.default, int):
        low, high = map(int, definition.bounds)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    elif definition.bounds:
        least, most = map(float, definition.bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
