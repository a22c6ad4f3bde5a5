"""A stand-in for Ray, which starts no process and contacts nothing. Its workers run in the test's own process.

`init` follows the source of Ray 2.40.0 and 2.61.0 along the two paths that lead to cloud metadata addresses, and notes
in `probes` each one that it would have taken.
"""

from functools import partial
from types import SimpleNamespace


class RayError(Exception):
    pass


class RayStandIn:
    __version__ = "2.61.0"
    exceptions = SimpleNamespace(RayError=RayError)

    def __init__(self):
        self.machines = [{"CPU": 2}]
        self.addresses = []
        self.probes = []
        self.workers = []
        """The options of each worker that was made."""
        self.deaths = 0
        """How many more calls for replies kill their worker."""
        probes = self.probes

        class Node:
            def start_head_processes(self):
                self.start_api_server(include_dashboard=False, raise_on_failure=False)

            def start_api_server(self, *, include_dashboard, raise_on_failure):
                probes.append("cloud provider")

        self._private = SimpleNamespace(node=SimpleNamespace(Node=Node))

    def init(self, address, *, resources=None, **settings):
        self.addresses.append(address)
        if address != "local":
            if resources is not None:
                raise ValueError("an existing cluster takes no resources")
            return
        self._private.node.Node().start_head_processes()
        if (resources or {}).get("TPU", 1):  # this machine has one
            self.probes.append("TPU type")

    def is_initialized(self):
        return bool(self.addresses)

    def nodes(self):
        return [{"Alive": True, "Resources": machine} for machine in self.machines]

    def remote(self, worker_class):
        def new_worker(options, *arguments):
            self.workers.append(options)
            return _Handle(worker_class(*arguments))

        return SimpleNamespace(options=lambda **options: SimpleNamespace(remote=partial(new_worker, options)))

    def wait(self, calls, timeout):
        return calls[:1], calls[1:]

    def get(self, call):
        if call.args and self.deaths:
            self.deaths -= 1
            raise RayError("the worker died")
        return call()

    def kill(self, worker):
        pass

    def shutdown(self):
        pass


class _Handle:
    def __init__(self, worker):
        self._worker = worker

    def __getattr__(self, name):
        return SimpleNamespace(remote=partial(partial, getattr(self._worker, name)))
