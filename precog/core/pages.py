"""Self-contained HTML pages. Every value is escaped, and a page has no script and loads nothing."""

from pathlib import Path

from precog.core.files import write_whole


def render(template: Path, **values: object) -> str:
    """A template opens with `{% include "head.html" %}`, after setting `title`."""
    import jinja2

    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent / "templates"])
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["figure"] = lambda value, layout=".1f": "–" if value is None else format(value, layout)
    return environment.get_template(template.name).render(**values)


def write_page(path: Path, template: Path, **values: object) -> None:
    write_whole(path, render(template, **values).encode("utf-8", "replace"))
