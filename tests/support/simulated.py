"""Scripted judges that answer in this process, for simulations that would be too slow over HTTP."""

import math
from contextlib import contextmanager

from precog.engines.calls.caller import Caller
from precog.engines.protocol import Reply
from precog.judging.sweep.jobs import sweep_job
from precog.judging.sweep.studies import open_study

ENGINE = "openai:own-model@http://127.0.0.1:1/v1"


class Scripted:
    def __init__(self, script):
        self.script = script

    def replies(self, requests, allowance):
        for place, request in enumerate(requests[: allowance.take(len(requests))]):
            yield place, Reply(self.script(request, len(requests)))

    def close(self):
        pass


@contextmanager
def study_of(write, items, script, seed):
    """The seed is also the judge's revision, so that no reply comes from another seed's cache."""
    write("items.jsonl", items)
    judges = [{"engine": ENGINE, "revision": f"{script.__name__}-{seed}"}]
    path = write("sweep.yaml", {"judges": judges, "datasets": [{"path": "items.jsonl", "shots": 0}], "seed": seed})
    with Caller(opener=lambda spec, files: Scripted(script)) as caller:
        study = open_study(sweep_job(path), caller)
        yield study, study.agents((), {})


def at_least(share, runs):
    return math.ceil(share * runs)
