"""What the tests of the HTML pages share."""

import csv
import shutil
import subprocess

import pytest

SCRIPT = "<script>window.hacked=1</script>"
RUN = f"{SCRIPT} $x_{{$ '); drop table runs"
ODD_COMPOUND = "=<odd $head{$"
NOTE = "The sentences are model-written."
PHONE = {"width": 360, "height": 740}


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def pages_of(pdf):
    text = subprocess.run([tool("pdftotext"), "-layout", pdf, "-"], capture_output=True, text=True).stdout
    return text.split("\f")[:-1]


def printed(page, folder):
    """Returns the text of each printed sheet."""
    page.pdf(path=folder / "printed.pdf", format="A4", margin=dict.fromkeys(["left", "right"], "1cm"))
    return pages_of(folder / "printed.pdf")


def column(page, heading="compound", table="compounds"):
    return page.locator(f'#table-{table} td[data-heading="{heading}"]').all_text_contents()


def sort(page, heading, table="compounds"):
    page.locator(f"#table-{table}").get_by_role("button", name=heading, exact=True).click()


def search(page, query):
    page.get_by_label("Find a compound").fill(query)
    return column(page)


def download(page, label, table="compounds"):
    with page.expect_download() as started:
        page.locator(f"#table-{table}").get_by_role("link", name=label).click()
    return started.value.path().read_bytes()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
