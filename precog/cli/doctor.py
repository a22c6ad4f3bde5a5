"""`precog doctor` prints a checkup of the installation."""

import itertools

from precog.cli import output
from precog.core.errors import PrecogError


def command(as_json: output.Json = False) -> None:
    """Say what is installed, what is stored and what would run. It downloads, calls and changes nothing."""
    from precog.doctor import checkup

    findings = checkup()
    if as_json:
        output.print_json({"findings": [finding.model_dump() for finding in findings]})
    else:
        for area, group in itertools.groupby(findings, lambda finding: finding.area):
            rows = [[f"  {finding.subject}", finding.state, finding.detail] for finding in group]
            output.table([area.capitalize(), "", ""], rows, "<<<")
            output.say()
    for finding in findings:
        if finding.state == "broken":
            raise PrecogError(f"{finding.subject}: {finding.detail}")
