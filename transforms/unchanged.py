"""Tables that few builds change, though each of their rows may depend on all offers."""

from collections.abc import Callable, Sequence

from pricelake.transforms.workspace import Workspace


def make_if_changed(
    work: Workspace, tables: Sequence[str], inputs: Sequence[str], make: Callable[[], object]
) -> None:
    """Make and save the tables, or see the base build's if the queries `inputs` give the same rows.

    `make` must read nothing else, but for the settings whose change makes a build a full one.
    """
    digests = (f"(SELECT digest_of(hash(*COLUMNS(*))) FROM ({rows}))" for rows in inputs)
    work.save(name := f"{tables[0]}_inputs", f"SELECT hash({', '.join(digests)}) AS digest")
    if work.files.own[file := f"steps/{name}.parquet"] == work.files.base.get(file):
        work.files.keep(*(f"steps/{table}.parquet" for table in tables))
        work.load(*tables)
    else:
        make()
        for table in tables:
            work.save(table)
