"""A chart as a part of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree

from markupsafe import Markup

from ncdb.reporting.templating import render

_HREF = "{http://www.w3.org/1999/xlink}href"


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    points: Sequence[object]
    """The points that a reader can select, in the form that points.js takes."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The contents of its files by their ending, once its figure is exported."""

    def __html__(self) -> str:
        return render("chart.html", chart=self)

    def path(self, ending: str) -> str:
        return f"charts/{self.name}.{ending}"

    def inline_svg(self) -> Markup:
        """Return the SVG for use inside a page. Its ids get a prefix, so that no two charts share one."""
        svg, prefix = ElementTree.fromstring(self.files["svg"]), f"{self.name}-"
        for element in svg.iter():
            element.tag = element.tag.rpartition("}")[2]
            if (name := element.attrib.pop("id", None)) and element.tag != "g":
                element.set("id", prefix + name)
            if clip := element.get("clip-path"):
                element.set("clip-path", clip.replace("#", f"#{prefix}"))
            if element.tag == "style":
                element.text = ""  # Its rule would apply to the whole page.
            if (address := element.attrib.pop(_HREF, None)) is not None:
                element.set("href", address.replace("#", f"#{prefix}") if element.tag == "use" else address)
        del svg.attrib["width"], svg.attrib["height"]
        svg.attrib |= {"role": "img", "aria-label": self.caption}
        return Markup(ElementTree.tostring(svg, encoding="unicode"))
