"""Time the search and the sorting of `ncdb find`'s page in Chromium, for lists of 100 to 10,000 rows.

python -m benchmarks.pages
"""

import shutil
import time
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from playwright.sync_api import Page, sync_playwright

import ncdb
from ncdb.reporting.list_page import write_page

SAMPLE = Path(ncdb.__file__).parent / "sample" / "sentences.tsv"
SIZES = (100, 1000, 10_000)
# It returns the milliseconds until the browser has drawn the result.
_TIMED = """async (query) => {
    const start = performance.now(), input = document.querySelector("input");
    if (query === null) document.querySelector("th").click();
    else { input.value = query; input.dispatchEvent(new Event("input")); }
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def repeated(found: pa.Table, size: int) -> pa.Table:
    """Make a long list from a short one, by giving its rows each pair of words in turn."""
    words = sorted({*found["modifier"].to_pylist(), *found["head"].to_pylist()})
    pairs = islice(
        ((f"{first}{n or ''}", last) for n in range(size) for first, last in product(words, words)), size
    )
    rows = [
        row | {"compound": f"{modifier} {head}", "modifier": modifier, "head": head}
        for (modifier, head), row in zip(pairs, cycle(found.to_pylist()))
    ]
    return pa.Table.from_pylist(rows, found.schema)


def slowest_key(page: Page, query: str) -> float:
    """Type a query letter by letter, and then clear it."""
    return float(max(page.evaluate(_TIMED, query[:end]) for end in [*range(1, len(query) + 1), 0]))


def main() -> None:
    found = ncdb.find(SAMPLE, explain=True)
    print("rows\topen, ms\tslowest key of a name, ms\tof a word in no name, ms\tsort, ms")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for size in SIZES:
            write_page(repeated(found, size), path := Path(folder, f"{size}.html"))
            start = time.perf_counter()
            page.goto(path.as_uri())
            times = [1000 * (time.perf_counter() - start)]
            page.focus("input")
            page.wait_for_timeout(1000)
            times += [
                slowest_key(page, "apple juice"),
                slowest_key(page, "yesterday"),
                page.evaluate(_TIMED, None),
            ]
            print(size, *(f"{value:.0f}" for value in times), sep="\t")


if __name__ == "__main__":
    main()
