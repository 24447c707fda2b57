"""Figures for the page and for papers, in a style that survives phones, print and colour blindness."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# From Okabe and Ito's palette. Never let colour alone carry a difference: vary the marker too.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#6b7280"
PALE_BLUE = "#cfe4f2"

FOLDER = "charts"

# In inches. A phone shows a chart this wide at about its true size.
PANEL_WIDTH = 3.7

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
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def chart_style() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def panel(height: float = 2.8, width: float = PANEL_WIDTH) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def lay_out(figure: Figure) -> None:
    """Fix the positions now. Otherwise saving draws the figure twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    files: Mapping[str, bytes]
    """By ending."""

    @classmethod
    def of(cls, name: str, caption: str, figure: Figure) -> "Chart":
        lay_out(figure)
        files = {}
        # Without a date, the same results give the same files.
        for ending, metadata in {
            "pdf": ["CreationDate"],
            "svg": ["Creator", "Date", "Format", "Type"],
        }.items():
            figure.savefig(stream := io.BytesIO(), format=ending, metadata=dict.fromkeys(metadata))
            files[ending] = stream.getvalue()
        return cls(name, caption, files | {"svg": _NOT_IN_XML.sub("\ufffd", files["svg"].decode()).encode()})

    def path(self, ending: str) -> str:
        return f"{FOLDER}/{self.name}.{ending}"

    def inline(self) -> Markup:
        """The chart's name keeps its ids apart from those of the page's other charts."""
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
