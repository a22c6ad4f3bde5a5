"""Fill in the HTML templates of this package. Every value is escaped."""

from pathlib import Path

import jinja2


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
    )
    environment.filters["figure"] = lambda value, layout=".1f": "–" if value is None else format(value, layout)
    return environment.get_template(template).render(**values)
