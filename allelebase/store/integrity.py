"""Checking a database against its own hashes, and copying it."""

import shutil
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, select, tuple_

from allelebase.errors import Problem, Unavailable
from allelebase.genetics.counts import sample_ranks
from allelebase.genetics.labels import name_key
from allelebase.genetics.packing import Digest, PackedLoci
from allelebase.store import migrating
from allelebase.store.connection import Store
from allelebase.store.history import DatasetRecord, facts, read_history, sealed
from allelebase.store.loci import append
from allelebase.store.schema import head, loci, metadata, populations, rs_numbers, tags


def damage(connection: Connection) -> list[str]:
    """A sentence for each thing that is wrong. The connection must see one moment throughout."""
    found = []
    if connection.dialect.name == "sqlite":
        lines = connection.exec_driver_sql("PRAGMA integrity_check(10)").scalars()
        found += [f"SQLite reports: {line}" for line in lines if line != "ok"]
    latest = connection.scalar(select(head.c.revision)) or 0
    history = read_history(connection, 2**31 - 1)
    numbers = [revision.number for revision in history.revisions]
    if numbers != list(range(1, latest + 1)):
        found.append(f"Revisions 1 to {latest} should be there; {len(numbers)} are.")
    added = {dataset.id for dataset in history.datasets}
    for revision in history.revisions:
        if revision.identity != sealed(str(revision.identity).partition("-")[0], revision.number, revision.retracts):
            found.append(f"Revision {revision.number} was altered.")
        if (revision.retracts or revision.number) not in added:
            found.append(f"Revision {revision.number} has lost its dataset.")
    for name in connection.scalars(select(tags.c.name).where(tags.c.revision > latest)):
        found.append(f'Tag "{name}" names a revision that is not there.')
    for table in (loci, rs_numbers):
        for orphan in sorted(set(connection.scalars(select(table.c.dataset).distinct())) - added):
            found.append(f"Table {table.name} has rows of a dataset {orphan}, which is not there.")
    for dataset in history.datasets:
        if not _matches_its_hashes(connection, dataset):
            found.append(f'Dataset "{dataset.name}" (revision {dataset.id}) does not match its hash.')
    return found


def _matches_its_hashes(connection: Connection, dataset: DatasetRecord) -> bool:
    digest = Digest()
    try:
        for columns in _pages(connection, loci, loci.c.dataset == dataset.id):
            digest.add(PackedLoci(*columns[1:]))
        for _, numbers, keys in _pages(connection, rs_numbers, rs_numbers.c.dataset == dataset.id):
            digest.add_rs_numbers(numbers, sample_ranks(keys).tolist())
    except (TypeError, ValueError):
        return False  # SQLite lets a damaged column hold a value of any type
    stored = select(populations.c.sample).where(populations.c.dataset == dataset.id).order_by("position")
    samples = [str(text).split("\n") for text in connection.scalars(stored)]
    found = digest.hashes([name_key(population.name) for population in dataset.populations], facts(dataset, samples))
    return found == (dataset.hash, dataset.counts_hash, dataset.checksum)


def _pages(connection: Connection, table: Table, only: ColumnElement[bool] | None = None) -> Iterator[list[Any]]:
    """A table's columns, a few thousand rows at a time, in the order of its key."""
    key = list(table.primary_key)[0 if only is None else 1 :]
    start = select(table).order_by(*key).limit(5_000).where(*([] if only is None else [only]))
    statement = start
    while rows := connection.execute(statement).all():
        yield list(zip(*rows, strict=True))
        statement = start.where(tuple_(*key) > tuple(rows[-1]._mapping[column] for column in key))


def copy(source: Store, target: Store) -> int:
    """Copy one moment of a live database into an empty one, and verify it before it lands."""
    migrating.prepare_empty(target)
    if source.location.path and target.location.path:
        shutil.copymode(source.location.path, target.location.path)
    with source.frozen() as original, target.writing() as duplicate:
        migrating.require_empty(target, duplicate)
        migrating.upgrade_on(duplicate)
        duplicate.execute(delete(head))
        for table in metadata.sorted_tables:
            for columns in _pages(original, table):
                append(duplicate, table, columns)
        if found := damage(duplicate):
            raise Unavailable("The copy failed its check, and was not kept.", [Problem(line) for line in found])
        return int(duplicate.execute(select(head.c.revision)).scalar_one())
