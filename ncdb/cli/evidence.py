"""`--explain` and `--out FILE.html`, which `score` and `find` share."""

import argparse

import pyarrow as pa

from ncdb.api.outputs import save, wants_page
from ncdb.drafts import atomic_write


def write_evidence(rows: pa.Table, args: argparse.Namespace) -> None:
    """Write the scores with their evidence as a page if one is wanted, or else as paragraphs."""
    from ncdb.reporting.evidence import paragraphs

    if wants_page(args):
        save(rows, args)
        return
    text = "\n\n".join(paragraphs(rows))
    if args.out:
        with atomic_write(args.out) as draft:
            draft.write_text(f"{text}\n", encoding="utf-8")
    else:
        print(text)
