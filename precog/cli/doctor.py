"""`precog doctor`."""

from precog.cli import output
from precog.core.errors import PrecogError


def command(as_json: output.Json = False) -> None:
    """Say what is installed, what is stored and what would run. It downloads, calls and changes nothing."""
    from precog.doctor import checkup

    findings = checkup()
    if as_json:
        output.print_json({"findings": [finding.model_dump() for finding in findings]})
    for area in [] if as_json else dict.fromkeys(finding.area for finding in findings):
        rows = [[f"  {f.subject}", f.state, f.detail] for f in findings if f.area == area]
        output.table([area.capitalize(), "", ""], rows, "<<<")
        output.say()
    if broken := next((finding for finding in findings if finding.state == "broken"), None):
        raise PrecogError(f"{broken.subject}: {broken.detail}")
