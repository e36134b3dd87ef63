"""The read tables. Each is a view over stored rows, which adds the space's name and its stamp.

To add a table, list it in `TABLES` and give it rows in `followers/read_tables.py`. Add a column at
its end. The projector brings existing stores up to date, and erasure and the audit cover both.
"""

from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Float,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    case,
    cast,
    func,
    inspect,
    select,
)
from sqlalchemy.schema import CreateColumn

from mnemolog.infrastructure.database.schema import heads, keep_from_statistics, names, stamps

metadata = MetaData()

_WORDS = Text()
"""The type of a column that holds what someone wrote. It is NULL in an encrypted space."""
_TIME = DateTime(timezone=True)
Layout = dict[str, tuple[str, ...]]
"""The columns of each table, by its name."""


class ReadTable(NamedTuple):
    """A view's name, the rows under it, their columns, and those of them that hold content."""

    name: str
    rows: Table
    columns: tuple[str, ...]
    content: frozenset[str]


def _table(name: str, **columns: Any) -> ReadTable:
    rows = Table(
        f"mnemolog_rows_{name}",
        metadata,
        Column("stream", Text, primary_key=True),
        Column("serial", BigInteger, primary_key=True, autoincrement=False),
        Column("fingerprint", LargeBinary),
        *(Column(column, kind) for column, kind in columns.items()),
    )
    content = frozenset(column for column, kind in columns.items() if kind is _WORDS)
    keep_from_statistics(rows, *sorted(content))
    return ReadTable(f"mnemolog_{name}", rows, tuple(columns), content)


MEMORIES = _table(
    "memories",
    memory_id=Text,
    record_id=Text,
    text=_WORDS,
    rule=Text,
    team=_WORDS,
    confidence=Integer,
    band=Text,
    stage=Text,
    occurrences=Integer,
    contexts=Integer,
    signals=Integer,
    recency=Integer,
    latest=_TIME,
    reuses=Integer,
    tier=Text,
    certainty=Float,
    pinned=Boolean,
    disputed=Boolean,
)
FACTS = _table(
    "facts",
    record_id=Text,
    subject=_WORDS,
    attribute=_WORDS,
    value=_WORDS,
    many=Boolean,
    at=_TIME,
    until=_TIME,
    source=Text,
    actor=_WORDS,
)
CONFLICTS = _table(
    "conflicts",
    kind=Text,
    record_id=Text,
    challenger_id=Text,
    challengers=Integer,
    opened=_TIME,
    subject=_WORDS,
    attribute=_WORDS,
    standing=_WORDS,
    challenge=_WORDS,
    source=Text,
    actor=_WORDS,
    reason=Text,
)
CORRECTIONS = _table(
    "corrections",
    memory_id=Text,
    kind=Text,
    record_id=Text,
    at=_TIME,
    recorded=_TIME,
    event_position=BigInteger,
    source=Text,
    actor=_WORDS,
    reason=_WORDS,
    previous=_WORDS,
    text=_WORDS,
    via=_WORDS,
)
STAGE_CHANGES = _table(
    "stage_changes",
    memory_id=Text,
    at=_TIME,
    event_position=BigInteger,
    previous_stage=Text,
    stage=Text,
    confidence=Integer,
)
LINKS = _table(
    "links",
    link_id=Text,
    record_id=Text,
    relation=Text,
    target_id=Text,
    replaces=_WORDS,
    at=_TIME,
    event_position=BigInteger,
    source=Text,
    actor=_WORDS,
    reason=_WORDS,
    model=Text,
    quote=_WORDS,
    stands=Boolean,
    fault=Text,
)
RECORDS = _table(
    "records",
    record_id=Text,
    memory_id=Text,
    kind=Text,
    status=Text,
    text=_WORDS,
    at=_TIME,
    recorded=_TIME,
    event_position=BigInteger,
    source=Text,
    actor=_WORDS,
    session=_WORDS,
    context=_WORDS,
    ref=_WORDS,
    metadata=_WORDS,
    expires=_TIME,
    pinned=Boolean,
    corrects=Text,
)
ITEMS = _table(
    "items",
    kind=Text,
    item_id=_WORDS,
    title=_WORDS,
    team=_WORDS,
    context=_WORDS,
    parent=_WORDS,
    status=Text,
    due=_TIME,
    created=_TIME,
    started=_TIME,
    finished=_TIME,
)
RECEIPTS = _table(
    "receipts",
    recall_id=Text,
    kind=Text,
    recorded=_TIME,
    event_position=BigInteger,
    erased=Boolean,
    query=_WORDS,
    session=_WORDS,
    context=_WORDS,
    budget=BigInteger,
    embedder=Text,
    ranked=Integer,
    admitted=Integer,
)
HANDOUTS = _table(
    "handouts",
    recall_id=Text,
    place=Integer,
    record_id=Text,
    memory_id=Text,
    submitted=Boolean,
)
CHANGES = _table(
    "changes",
    kind=Text,
    at=_TIME,
    recorded=_TIME,
    event_position=BigInteger,
    item_kind=Text,
    item_id=_WORDS,
    record_id=Text,
    text=_WORDS,
    actor=_WORDS,
    reason=_WORDS,
    via=_WORDS,
)
TABLES = (
    MEMORIES,
    FACTS,
    CONFLICTS,
    CORRECTIONS,
    STAGE_CHANGES,
    LINKS,
    RECORDS,
    ITEMS,
    RECEIPTS,
    HANDOUTS,
    CHANGES,
)


def layout(connection: Connection) -> Layout:
    """The tables and columns that exist. An older version of the projector made fewer."""
    inspector = inspect(connection)
    present, found = set(inspector.get_table_names()), {}
    for table in TABLES:
        if table.rows.name in present:
            stored = {column["name"] for column in inspector.get_columns(table.rows.name)}
            found[table.name] = tuple(name for name in table.columns if name in stored)
    return found


def incomplete(connection: Connection) -> list[ReadTable]:
    """The tables that lack their rows, a column or their view."""
    found, views = layout(connection), set(inspect(connection).get_view_names())
    return [t for t in TABLES if t.name not in views or found.get(t.name) != t.columns]


def install(connection: Connection) -> None:
    """Make what is missing. The caller holds the schema lock."""
    lacking = incomplete(connection)
    if not lacking:
        return
    metadata.create_all(connection)
    found = layout(connection)
    for table in lacking:
        for name in table.columns:
            if name not in found[table.name]:
                column = CreateColumn(table.rows.c[name]).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.rows.name} ADD COLUMN {column}")
        _create_view(connection, table)
    # No space's rows are whole until the projector has written them again.
    connection.execute(stamps.update().values(expires=stamps.c.as_of))


def _create_view(connection: Connection, table: ReadTable) -> None:
    query = (
        select(
            _space_name(connection).label("space"),
            *(stamps.c[name] for name in ("stream", "position", "as_of", "derivation")),
            *(table.rows.c[name] for name in table.columns),
        )
        .join_from(table.rows, stamps, stamps.c.stream == table.rows.c.stream)
        .join(heads, heads.c.stream == stamps.c.stream)
        .join(names, names.c.stream == stamps.c.stream)
        .where(table.rows.c.fingerprint.is_not(None))
    )
    sql = query.compile(connection, compile_kwargs={"literal_binds": True})
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {table.name}")
        connection.exec_driver_sql(f"CREATE VIEW {table.name} AS {sql}")
    else:
        # This keeps what was granted on it, and the views that analysts built on it.
        connection.exec_driver_sql(f"CREATE OR REPLACE VIEW {table.name} AS {sql}")


def _space_name(connection: Connection) -> ColumnElement[Any]:
    is_sqlite = connection.dialect.name == "sqlite"
    name = cast(names.c.name, Text) if is_sqlite else func.convert_from(names.c.name, "UTF8")
    return case((~heads.c.encrypted, name))
