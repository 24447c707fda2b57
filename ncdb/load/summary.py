"""What a load tells the user at its end."""

from collections.abc import Iterator

import duckdb

from ncdb.inputs.text import list_some
from ncdb.load.pipeline import Outcome


def summarise(connection: duckdb.DuckDBPyConnection, outcome: Outcome) -> Iterator[str]:
    yield from _coverage(connection, outcome.run)
    yield from best_settings(connection, outcome.run)
    if outcome.n_encoded:
        times = ", ".join(f"{step} {seconds:,.1f} s" for step, seconds in outcome.seconds.items())
        yield f"Encoded {outcome.n_encoded:,} sequences. Time: {times}."


def _coverage(connection: duckdb.DuckDBPyConnection, run: str) -> Iterator[str]:
    [(model, first_layer, last_layer, max_sequences, note, remarks)] = connection.execute(
        "select model, first_layer, last_layer, max_sequences, note, remarks from stored_runs where run = ?",
        [run],
    ).fetchall()
    compounds = connection.execute(
        "select compound, n_sequences, n_windowed from compounds where run = ? order by n_sequences, compound",
        [run],
    ).fetchall()
    missing = [name for name, count, _ in compounds if not count]
    yield (
        f'Run "{run}": {model}, layers {first_layer}-{last_layer}, '
        f"{sum(count for _, count, _ in compounds):,} sequences; "
        f"{len(compounds) - len(missing):,} of {len(compounds):,} compounds covered."
    )
    if note:
        yield note
    if missing:
        yield f"Missing, with no usable sentence ({len(missing):,}): {list_some(missing)}."
    if short := [f"{name} ({count})" for name, count, _ in compounds if 0 < count < max_sequences]:
        yield f"Short of {max_sequences:,} sentences ({len(short):,}): {list_some(short)}."
    if n_windowed := sum(windowed for *_, windowed in compounds):
        yield f"{n_windowed:,} sentence(s) were too long for the model, and were cut to a window around the compound."
    yield from remarks


def best_settings(
    connection: duckdb.DuckDBPyConnection, run: str, rating_set: str | None = None
) -> Iterator[str]:
    """For the named rating set, or else the run's default."""
    query = "select coalesce(?, rating_set) from runs where run = ?"
    [(rating_set,)] = connection.execute(query, [rating_set, run]).fetchall()
    best = connection.execute(
        """
        select target, rho, n_compounds || ' compounds' || coalesce(format(' (held out {:.3f})', held_out_rho), ''), format(
            'layers {}-{}, {}, {}, {}, {} sequences of {}+ tokens',
            first_layer, last_layer, estimate, aggregation, pooling, n_sequences, min_length
        ) || case when underfilled then ' (few compounds have as many)' else '' end
        from best_statistics inner join (select * exclude (n_compounds) from sample_sizes)
            using (run, min_length, n_sequences)
        where run = $run and rating_set = $rating_set
        union all
        select target, rho, n_sentences || ' sentences',
            format('layers {}-{}, {}, {}', first_layer, last_layer, estimate, pooling)
        from sentence_correlations
        where run = $run and rating_set = $rating_set and rho is not null
        qualify row_number() over (
            partition by target order by rho desc, last_layer - first_layer, first_layer, pooling, estimate
        ) = 1
        order by target
        """,
        {"run": run, "rating_set": rating_set},
    ).fetchall()
    if not best:
        yield f'No correlations: "{rating_set}" rates too few of the compounds found. The view `scores` has the scores.'
        return
    yield f'Best settings for "{rating_set}" (chosen on what they are scored on, so optimistic):'
    for target, rho, basis, setting in best:
        yield f"  {target:8}  rho {rho:.3f} on {basis}: {setting}"
