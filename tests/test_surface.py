"""Programs rely on these names, flags and routes. `surface.txt` grows with each feature, and never shrinks."""

import inspect
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from support.commands import LAW, ROOT, started

import precog
import precog.judging
from precog.api.app import create_app
from precog.api.guard import Access
from precog.api.lanes import Lanes

COMMANDS = dict(runpy.run_path(ROOT / "scripts" / "reference.py")["commands"]())


def surface():
    for module in (precog, precog.judging):
        for name in module.__all__:
            value = getattr(module, name)
            parts = (
                inspect.signature(value).parameters if inspect.isfunction(value) else getattr(value, "model_fields", [])
            )
            yield from (f"{module.__name__}.{name} {part}".strip() for part in ["", *parts])
    for name, command in COMMANDS.items():
        flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
        yield from (f"{name} {flag}".strip() for flag in ["", *flags])
    for path, methods in create_app(Access(), Lanes()).openapi()["paths"].items():
        yield from (f"{method.upper()} {path}" for method in methods)


def test_the_public_names_flags_and_routes_are_pinned():
    pinned = set((ROOT / "tests" / "surface.txt").read_text().splitlines())
    present = set(surface())
    assert not pinned - present, "programs rely on these"
    assert not present - pinned, "if these are meant to be public, add them to tests/surface.txt"


def test_flags_are_alike_across_commands():
    for name, command in COMMANDS.items():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert "--json" in flags or name == "precog", name
        assert ("--dry-run" in flags) == ("--max-calls" in flags), name
        assert "--output" not in flags or "-o" in flags, name


def test_help_loads_nothing_heavy():
    script = "import sys; from precog.cli.main import run; run(['judge', 'audit', '--help'])"
    script += "; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "--gates" in done.stdout
    assert not {"numpy", "fastapi", "httpx", "yaml"} & set(done.stderr.split())


def test_pipes_carry_no_colour_and_may_close_early(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    with started("forecast", "-", stdin=subprocess.PIPE) as process:
        assert "\x1b" not in "".join(process.communicate(LAW))
        assert process.returncode == 0
    with started("corpus", "export") as process:
        assert process.stdout.readline().startswith("{")
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_checkout_without_links_finds_its_packages(tmp_path):
    shutil.copytree(ROOT / "precog", tmp_path / "precog", symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for link in (path for path in (tmp_path / "precog").iterdir() if path.is_symlink()):
        link.unlink()
        link.write_text(f"../{link.name}")
        shutil.copytree(ROOT / link.name, tmp_path / link.name)
    script = "import precog.forecasting as package; print(package.__file__)"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert found.strip() == str(tmp_path / "forecasting" / "__init__.py")


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [folder for folder, _, files in os.walk(ROOT / "precog", followlinks=True) if "__init__.py" in files]
    packages = {".".join(Path(folder).relative_to(ROOT).parts) for folder in folders}
    assert packages - set(listed) == set()
