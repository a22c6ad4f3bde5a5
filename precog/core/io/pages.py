"""Write self-contained HTML pages. Every value is escaped, and a page has no script and loads nothing."""

from pathlib import Path

from precog.core.errors import InputError
from precog.core.io.files import TABLE_SUFFIXES
from precog.core.io.outputs import check_output, write_output


def render(template: Path, **values: object) -> str:
    """Fill a Jinja template with `values`. A template sets `title`, and then has `{% include "head.html" %}`."""
    import jinja2

    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent / "templates"])
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["figure"] = lambda value, layout=".1f": "–" if value is None else format(value, layout)
    return environment.get_template(template.name).render(**values)


def check_page_path(path: Path) -> None:
    """Refuse a table's name, or a file that may not be replaced. Call it before the work that the page shows."""
    if path.suffix.lower() in (*TABLE_SUFFIXES, ".xls"):
        raise InputError(f"{path}: the page is HTML, and this is a table's name; end the name in .html")
    check_output(path)


def write_page(path: Path, template: Path, **values: object) -> None:
    """Render a template to `path`, unless the file holds the user's own work."""
    check_page_path(path)
    write_output(path, render(template, **values).encode("utf-8", "replace"))
