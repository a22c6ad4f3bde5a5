"""The cluster's scheduling and the guard against cloud metadata requests, checked without starting Ray."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.ray_stand_in import RayStandIn
from support.server import sums

from precog.engines.calls.ray_cluster import cluster
from precog.engines.kinds import KINDS
from precog.engines.model_files import ModelFiles
from precog.engines.protocol import Reply
from precog.engines.simple import SimpleEngine
from precog.engines.spec import EngineSpec


class EvenJudge(SimpleEngine):
    def reply(self, request):
        number = int(re.findall(r"What is (\d+) plus 100", request.messages[-1].content)[-1])
        return Reply("Incorrect" if number % 2 else "Correct")


@pytest.fixture
def ray(monkeypatch):
    stand_in = RayStandIn()
    monkeypatch.setitem(sys.modules, "ray", stand_in)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setitem(KINDS, "hf", KINDS["hf"]._replace(opener=f"{__name__}:EvenJudge"))
    return stand_in


@pytest.fixture
def run_on_ray(ray, cli, write):
    write("items.jsonl", sums(9))
    path = write("sweep.yaml", {"judges": [f"hf:{write('model/weights', 'any').parent}"], "datasets": ["items.jsonl"]})
    return lambda *flags, address="local": cli("judge", "run", path, "--ray", address, "--workers", 2, *flags)


def test_unguarded_the_stand_in_takes_both_paths(ray):
    ray.init("local", include_dashboard=False)
    assert ray.probes == ["cloud provider", "TPU type"]


@pytest.mark.parametrize("address", ["local", "127.0.0.1:1"])
def test_ray_starts_without_probing(ray, run_on_ray, address):
    method = ray._private.node.Node.start_api_server
    assert run_on_ray("--json", address=address).json["cells"][0]["accuracy"] == 100
    assert ray.addresses == [address]
    assert ray.probes == []
    assert ray._private.node.Node.start_api_server is method
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
    assert os.environ["RAY_ENABLE_AUTO_CONNECT"] == "0"


@pytest.mark.parametrize(
    "change",
    [
        lambda ray: setattr(ray, "__version__", "2.62.0"),
        lambda ray: setattr(ray, "__version__", "3.0.0.dev0"),
        lambda ray: delattr(ray._private, "node"),
        lambda ray: delattr(ray._private.node.Node, "start_api_server"),
        lambda ray: setattr(ray._private.node.Node, "start_head_processes", lambda node: node.start_dashboard()),
    ],
)
def test_a_ray_that_cannot_be_guarded_is_not_started(ray, run_on_ray, change):
    change(ray)
    run_on_ray().failed(1, "was not started", "ray==2.61")
    assert ray.addresses == []


def test_the_installed_rays_source_has_no_other_path():
    """If this fails under a newer Ray, read the files that it names before raising the cap."""
    found = find_spec("ray") or pytest.skip("Ray is not installed")
    folder = Path(found.origin).parent
    sources = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.py")}

    def files_with(*texts):
        return {Path(name).name for name, source in sources.items() if any(text in source for text in texts)}

    assert files_with(b"//169.254.", b"//metadata.google") == {"usage_lib.py", "tpu.py", "test_utils.py"}
    assert files_with(b"get_cluster_config_to_report(") == {"usage_lib.py", "usage_stats_head.py"}
    # The node provider belongs to the autoscaler for Azure, which only a cluster's own configuration loads.
    assert files_with(b"get_cloud_from_metadata_requests(") <= {"usage_lib.py", "node_provider.py"}
    assert files_with(b"start_api_server(") <= {"node.py", "services.py", "head.py"}
    assert sources["_private/node.py"].count(b"services.start_api_server(") == 1


def test_a_dead_workers_chunk_is_asked_again(ray, run_on_ray):
    ray.deaths = 1
    result = run_on_ray("--json").json
    assert result["cells"][0]["statuses"] == {"read": 9}
    assert result["cells"][0]["accuracy"] == 100
    assert result["new_calls"] > 9
    assert len(ray.workers) == 3


def test_workers_that_keep_dying_stop_the_judge(ray, run_on_ray):
    ray.deaths = 100
    assert "keep dying" in run_on_ray().err


def test_workers_keep_to_the_cap(run_on_ray):
    assert run_on_ray("--max-calls", 7).status == 1
    assert run_on_ray("--json").json["new_calls"] == 2


def test_a_server_is_called_from_the_driver(ray, cli, sweep):
    assert cli("judge", "run", sweep(), "--ray", "127.0.0.1:1", "--json").json["cells"][0]["accuracy"] == 100
    assert ray.addresses == []
    cli("judge", "run", sweep(), "--workers", 2).failed(2, "--ray")


@pytest.mark.parametrize(
    ("machines", "options", "gpus_and_cores"),
    [
        ([{"CPU": 16, "GPU": 4}, {"CPU": 8, "GPU": 1}, {"CPU": 4}], {}, [(1, 4)] * 5),
        ([{"CPU": 16, "GPU": 4}, {"CPU": 8, "GPU": 1}], {"tensor_parallel_size": 2}, [(2, 8)] * 2),
        ([{"CPU": 8}, {"CPU": 8}], {}, [(0, 8)] * 2),
    ],
)
def test_a_judge_for_each_gpu(ray, machines, options, gpus_and_cores):
    ray.machines = machines
    with cluster("local", None) as opener:
        opener(EngineSpec(engine="vllm:judge", options=options), ModelFiles())
    assert [(worker["num_gpus"], worker["num_cpus"]) for worker in ray.workers] == gpus_and_cores
