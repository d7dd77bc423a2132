"""The HTML templates that lie beside a package's code. Users' text is escaped in them."""

import jinja2


def templates_of(package: str) -> jinja2.Environment:
    loader = jinja2.PackageLoader(package, ".")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
