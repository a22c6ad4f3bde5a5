"""Answer the 24 items that Zhu and Zhang (arXiv 2609.04198) ask of a report, which are here in our words."""

from collections.abc import Sequence

from precog.judging.config.gates import AuditPlan
from precog.judging.reliability.agreement import AgreementMeasures
from precog.judging.reliability.results import Check, JudgeAudit

_UNMEASURED = "unmeasured"
_MOST_LISTED = 5


def checklist(judge: JudgeAudit, plan: AuditPlan, measures: AgreementMeasures, replays: Sequence[str]) -> list[Check]:
    """Return the 24 items, each answered from the audit. `replays` are the days on which it was repeated."""
    answers = _identity(judge) | _pilot(judge, replays) | _gates(judge, plan, measures) | _conduct(judge)
    return [
        Check(number=n, item=item, answer=answer or _UNMEASURED) for n, (item, answer) in enumerate(answers.items(), 1)
    ]


def _identity(judge: JudgeAudit) -> dict[str, str]:
    identity = judge.identity
    return {
        "Identity level": f"{identity.level}: {identity.pinned}",
        "Model asked for, and returned": f"{identity.requested}; returned {', '.join(identity.returned) or 'no name'}",
        "Fingerprint": "; ".join([identity.fingerprint, *identity.fingerprints[:_MOST_LISTED]]),
        "Parameters": "; ".join(f"{name} {found}" for name, found in identity.parameters.items()),
    }


def _pilot(judge: JudgeAudit, replays: Sequence[str]) -> dict[str, str]:
    noise = judge.noise
    ranked = judge.noise.median_gap is not None
    verdicts = [f"{a.value:.3f} {a.condition}" for a in judge.agreements if a.measure == "verdict_agreement"]
    later = f"replayed on {', '.join(replays[-_MOST_LISTED:])}" if replays else f"later day {_UNMEASURED}"
    return {
        "Noise between repeats": "" if noise.floor is None else f"{noise.floor:.2f} points for one reading",
        "Gaps between candidates": f"median {noise.median_gap:.2f} points; {noise.tied:.0%} tied" if ranked else "",
        "Pairs below resolution": f"{noise.below_resolution:.0%}, none of them excluded" if ranked else "",
        "Agreement of verdicts": "; ".join([*verdicts, later]),
    }


def _gates(judge: JudgeAudit, plan: AuditPlan, measures: AgreementMeasures) -> dict[str, str]:
    simulated = [gate for gate in judge.gates if gate.pass_rate is not None]
    size = measures.groups.shape[1]
    exact = plan.gates.identical_ranking
    pairs = max(size * (size - 1) // 2, 1)
    changed = sum(other.gates_hash != judge.audit.gates_hash for other in judge.earlier)
    return {
        "Simulated pass rates": "; ".join(
            f"{gate.gate} {gate.pass_rate:.0%}, degraded {gate.degraded_pass_rate:.0%}" for gate in simulated
        ),
        "Fit of the measures to the claim": f"{_UNMEASURED}: they show stability, and say nothing of accuracy",
        "What an exact match asks of each comparison": (
            f"{exact ** (1 / pairs):.5f}, for each of {pairs} pairs" if exact else "no gate asks for a whole ranking"
        ),
        "When the gates were frozen": f"{judge.audit.frozen:%Y-%m-%d %H:%M:%S} UTC, before the first call, as"
        f" {judge.audit.gates_hash[:16]}; {changed} other audits had other gates",
    }


def _conduct(judge: JudgeAudit) -> dict[str, str]:
    health = judge.health
    tokens = judge.health.prompt_tokens + judge.health.completion_tokens
    price = "price unmeasured" if health.price is None else f"price {health.price:.4f}"
    return {
        "One call or an aggregate": "one call for each reading",
        "Invalid replies": f"{1 - judge.readable:.1%} had no verdict; none is imputed, and each agrees with nothing",
        "Banned practices": "no cache, every draw kept, and no call made again once it has a reply",
        "Log": "append-only: requests, replies, times, model, fingerprint, usage and finish; headers are not kept",
        "Cap on calls": f"{health.cap:,} a day, counted before each call; a resumed run makes only the missing calls",
        "Checks fail closed": "a gate whose figure is unmeasured fails, and an unfinished audit has no result",
        "Health of the run": f"{health.failures:,} calls failed outright, and are not among the findings",
        "Other attempts": "; ".join(f"{other.id} of {other.frozen:%Y-%m-%d}" for other in judge.earlier) or "none",
        "Attempts": f"{health.attempts:,} for {health.replies:,} replies, on {judge.items:,} items",
        "What is published": f"{_UNMEASURED}: --log writes every call, for you to publish",
        "Provenance": f"audit {judge.audit.id} in the ledger: {judge.audit.judge} on {judge.audit.dataset}",
        "Cost": f"{tokens:,} tokens, {health.seconds:,.0f} s of calls, {price}",
    }
