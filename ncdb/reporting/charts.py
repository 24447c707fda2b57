"""Styles and exports figures, so that they stay legible on phones, in print and without colour vision."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ncdb.reporting.output import NOT_IN_XML
from ncdb.reporting.templating import render

# From Okabe and Ito's palette. Never let colour alone carry a difference: vary the marker too.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#6b7280"
PALE_BLUE = "#cfe4f2"

# A phone shows a chart this wide at about its true size.
_WIDTH_IN_INCHES = 3.7
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8,
    # Publishers refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "ncdb",
    "text.parse_math": False,
    "savefig.dpi": 200,
}
_HREF = "{http://www.w3.org/1999/xlink}href"


@contextmanager
def chart_style() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def new_figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH_IN_INCHES, height), layout="constrained")
    return figure, figure.add_subplot()


def freeze_layout(figure: Figure) -> None:
    """Compute the figure's layout once. Otherwise each save would draw the figure twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def export_figure(figure: Figure) -> dict[str, bytes]:
    """Return the contents of the figure's files, by their ending."""
    freeze_layout(figure)
    # Without a date in them, the same results give the same files.
    figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(svg := io.StringIO(), format="svg", metadata=no_metadata)
    return {"pdf": pdf.getvalue(), "svg": NOT_IN_XML.sub("\ufffd", svg.getvalue()).encode()}


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    files: Mapping[str, bytes]
    points: Sequence[object]
    """The points that a reader can select, in the form that points.js takes."""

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
