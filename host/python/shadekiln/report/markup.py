"""HTML in which text stays text unless it is marked as markup."""

import base64
import html
from collections.abc import Iterable


class Markup(str):
    pass


def join(parts: Iterable[str]) -> Markup:
    return Markup("".join(p if isinstance(p, Markup) else html.escape(p) for p in parts))


def tag(name: str, /, *children: str, **attributes: object) -> Markup:
    """An attribute's trailing underscore is dropped, and its other underscores become hyphens."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
    )
    closing = "" if name == "img" else f"</{name}>"
    return Markup(f"<{name}{written}>{join(children)}{closing}")


def picture(png: bytes, description: str) -> Markup:
    return tag(
        "img", src="data:image/png;base64," + base64.b64encode(png).decode(), alt=description
    )


def table(headings: Iterable[str], rows: Iterable[Markup], **attributes: object) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    return tag("table", head, tag("tbody", *rows), **attributes)


def number_cell(value: float | None, form: str, note: str = "") -> Markup:
    """Sorts by its value."""
    if value is None:
        return tag("td", "–", class_="number", data_value=-1)
    return tag("td", format(value, form), tag("small", note), class_="number", data_value=value)
