"""Follow a guide of `docs/guides` as a user would. PRECOG_COMMAND names an installed `precog` to use."""

import re
import shlex
from pathlib import Path

from support.commands import ROOT, started


class Guide:
    def __init__(self, name, server=None):
        text = (ROOT / "docs" / "guides" / f"{name}.md").read_text()
        if server:
            text = text.replace("127.0.0.1:8000", f"127.0.0.1:{server.server_port}")
        self.steps = []
        for kind, block in re.findall(r"(?s)```(\w*)\n(.*?)```", text):
            if kind == "sh":
                self.steps += [shlex.split(line, comments=True) for line in block.splitlines()]
            elif named := re.match(r"(?:#|<!--) (\w+\.\w+)", block):
                self.steps.append((named[1], block))

    def run(self, beginning):
        """Write the files that the guide shows up to its next command, and run that."""
        while isinstance(step := self.steps.pop(0), tuple):
            Path(step[0]).write_text(step[1])
        assert shlex.join(step).startswith(f"precog {beginning}"), step
        with started(*step[1:]) as process:
            out, err = process.communicate()
        assert process.returncode == 0, err
        print(f"$ {shlex.join(step)}\n{err}{out}")
        return out
