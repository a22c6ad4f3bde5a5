"""Start Ray, or join a cluster, without letting it contact anything but the cluster.

Ray's source has two paths to the metadata addresses of cloud providers, and turning its usage statistics off closes
neither. Its API server, which starts even without the dashboard, asks them which cloud it runs on. On a machine with a
TPU, Ray asks Google's for the TPU's type. So the API server is never started, and Ray is told that there is no TPU.
"""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from precog.core.errors import PrecogError, first_line, missing_extra

THIS_MACHINE = "local"
NEWEST_CHECKED_RAY = (2, 61)
"""The newest Ray whose source has been searched for such paths. The cap in pyproject.toml must be the same."""
_OBJECT_STORE_BYTES = 128 * 2**20


def import_ray(address: str) -> Any:
    """Return the `ray` module, with the settings that it reads when it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # or a call made after its shutdown would start it again, unguarded
    os.environ["RAY_COLOR_PREFIX"] = "0"
    if address == THIS_MACHINE:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray to 127.0.0.1
    try:
        import ray
    except ModuleNotFoundError:
        raise missing_extra("--ray", "ray") from None
    return ray


def start_ray(ray: Any, address: str) -> None:
    """Join the cluster at an address, or start one for `THIS_MACHINE`. A Ray that can't be guarded is refused."""
    settings: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}
    if address == THIS_MACHINE:
        settings |= {"include_dashboard": False, "object_store_memory": _OBJECT_STORE_BYTES, "resources": {"TPU": 0}}
    with _without_api_server(ray):
        try:
            ray.init(address, **settings)
        except Exception as error:  # Ray's errors share no base class
            cause = first_line(error)
            raise PrecogError(f"cannot use Ray at {address} ({cause}); check it with `ray status`") from None


@contextmanager
def _without_api_server(ray: Any) -> Iterator[None]:
    """Replace the method that starts Ray's API server, for which Ray has no switch, with one that does nothing."""
    if not _can_be_guarded(ray):
        newest = ".".join(map(str, NEWEST_CHECKED_RAY))
        raise PrecogError(
            f"Ray {ray.__version__} was not started, because precog can't keep it from contacting cloud metadata"
            f" addresses; run: pip install 'ray=={newest}.*'"
        )
    node = ray._private.node.Node
    start_api_server = node.start_api_server
    node.start_api_server = lambda *arguments, **settings: None
    try:
        yield
    finally:
        node.start_api_server = start_api_server


def _can_be_guarded(ray: Any) -> bool:
    """Return whether this Ray is no newer than the one checked, and starts its API server through the known method."""
    release = tuple(int(number) for number in re.findall(r"\d+", ray.__version__)[:2])
    try:
        node = ray._private.node.Node
        calls_it = "start_api_server" in node.start_head_processes.__code__.co_names
        return calls_it and callable(node.start_api_server) and release <= NEWEST_CHECKED_RAY
    except AttributeError:
        return False
