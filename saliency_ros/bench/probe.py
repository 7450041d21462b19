"""Driving real nodes from outside, over DDS, for the demo, the benchmarks and the tests."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from saliency_ros.base.errors import InputError
from saliency_ros.nodes import READY
from saliency_ros.nodes.main import start_ros

_DISCOVERY = 5.0  # seconds; Fast DDS may take three to announce a participant again


class NodeProcess:
    """One of our nodes as a process of its own."""

    def __init__(
        self, name: str, arguments: Sequence[str], env: Mapping[str, str], prefix: Sequence[str]
    ) -> None:
        self._log = tempfile.NamedTemporaryFile(prefix="saliency_", suffix=".log")  # noqa: SIM115
        module = "saliency_ros.bench.echo" if name == "echo" else "saliency_ros.nodes.main"
        command = [sys.executable, "-m", module, name, "--ros-args", *arguments]
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [*prefix, *command], stdout=self._log, stderr=self._log, env={**os.environ, **env}
        )

    @property
    def log(self) -> str:
        """All that it has printed."""
        return Path(self._log.name).read_text(errors="replace")

    def ready(self) -> bool:
        """Tell whether it has said that it takes frames; raise if it has ended."""
        if self.process.poll() is not None:
            raise InputError(f"the node ended with code {self.process.returncode}:\n{self.log}")
        return READY in self.log

    def stop(self) -> int:
        """End it as launch does, and return the exit code."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()


class Probe:
    """A node in a namespace of its own, which it shares with the processes that it starts.

    It has no thread: messages arrive during `wait` and `until`. Call `confine` first.
    """

    def __init__(self, namespace: str | None = None) -> None:
        if not rclpy.ok():
            start_ros()
        self.namespace = namespace or f"/probe_{uuid.uuid4().hex[:8]}"
        self.node = rclpy.create_node(f"probe_{os.getpid()}", namespace=self.namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._processes: list[NodeProcess] = []
        self._clients: dict[str, Any] = {}
        self.status: dict[str, dict[str, str]] = {}  # by node: its figures, `level` and `message`
        self.listen(DiagnosticArray, "/diagnostics", self._on_diagnostics)

    def __enter__(self) -> "Probe":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.stop()
        self._executor.shutdown()
        self.node.destroy_node()

    def start(
        self,
        name: str,
        *arguments: str,
        env: Mapping[str, str] | None = None,
        prefix: Sequence[str] = (),
    ) -> NodeProcess:
        """Start a node with these ROS arguments; for one that takes frames, wait until it does."""
        process = self.spawn(name, *arguments, env=env, prefix=prefix)
        if name in ("saliency", "echo"):
            self.until(process.ready, 300, f"the {name} node to start")
        return process

    def spawn(
        self,
        name: str,
        *arguments: str,
        env: Mapping[str, str] | None = None,
        prefix: Sequence[str] = (),
    ) -> NodeProcess:
        """Start a node without waiting for it."""
        arguments = ("-r", f"__ns:={self.namespace}", *arguments)
        self._processes.append(NodeProcess(name, arguments, env or {}, prefix))
        return self._processes[-1]

    def publisher(self, kind: Any, topic: str, reliable: bool = True) -> Any:
        """Advertise a topic."""
        return self.node.create_publisher(kind, topic, _qos(reliable, 5))

    def listen(
        self, kind: Any, topic: str, callback: Callable[[Any], object], reliable: bool = True
    ) -> Any:
        """Subscribe to a topic."""
        return self.node.create_subscription(kind, topic, callback, _qos(reliable, 30))

    def header(self) -> Header:
        """Return a header stamped now."""
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")

    def wait(self, seconds: float) -> None:
        """Handle messages for a while, and at least once."""
        end = time.monotonic() + seconds
        self._executor.spin_once(timeout_sec=max(seconds, 0))
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def until(self, done: Callable[[], object], seconds: float = 30, what: str = "it") -> None:
        """Handle messages until `done` says so, or raise TimeoutError."""
        end = time.monotonic() + seconds
        while not done():
            if time.monotonic() > end:
                raise TimeoutError(f"waited {seconds:g} s for {what} in vain")
            self._executor.spin_once(timeout_sec=0.02)

    def request(self, kind: Any, service: str, **fields: Any) -> Any:
        """Send a request once the service is there, and return its future."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.until(self._clients[service].service_is_ready, what=service)
        return self._clients[service].call_async(kind.Request(**fields))

    def call(self, kind: Any, service: str, **fields: Any) -> Any:
        """Call a service and return its response.

        DDS matches the answer's channel separately and drops what is sent before, so the first
        request to a service is sent once more if it has no answer. It must bear repeating.
        """
        is_first = service not in self._clients
        future = self.request(kind, service, **fields)
        if is_first:
            with suppress(TimeoutError):
                self.until(future.done, _DISCOVERY)
            if not future.done():
                future = self.request(kind, service, **fields)
        self.until(future.done, what=f"an answer from {service}")
        return future.result()

    def request_parameters(self, values: Mapping[str, Any], node: str = "saliency") -> Any:
        """Ask to set parameters, all or none, and return the future."""
        return self.request(**_setting(values, node))

    def set_parameters(self, values: Mapping[str, Any], node: str = "saliency") -> Any:
        """Set parameters, all or none, and return the SetParametersResult."""
        return self.call(**_setting(values, node)).result

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            namespace, _, name = f"/{status.name}".rpartition("/")
            if namespace == self.namespace.rstrip("/"):
                self.status[name] = {item.key: item.value for item in status.values}
                self.status[name].update(level=str(ord(status.level)), message=status.message)


def _setting(values: Mapping[str, Any], node: str) -> dict[str, Any]:
    parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    service = f"{node}/set_parameters_atomically"
    return {"kind": SetParametersAtomically, "service": service, "parameters": parameters}


def _qos(reliable: bool, depth: int) -> QoSProfile:
    policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=depth, reliability=policy)
