"""The tables of an index file. Add a migration; never edit one that has shipped."""

from sqlite_utils import Database, Migrations

migrations = Migrations("rag_index")


@migrations()
def create_tables(db: Database) -> None:
    # Rows are replaced, never edited, and AUTOINCREMENT never gives a key twice. So a reader
    # catches up by loading the passages past the last one that it knows.
    for statement in (
        """CREATE TABLE state (
            embedder TEXT,
            dimension INTEGER NOT NULL,
            epoch TEXT NOT NULL,  -- changes when all vectors do
            generation INTEGER NOT NULL  -- grows with every change
        )""",
        "INSERT INTO state VALUES (NULL, 0, hex(randomblob(8)), 0)",
        """CREATE TABLE documents (
            key INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL,
            version TEXT NOT NULL,
            collection TEXT NOT NULL,
            source TEXT NOT NULL,
            path TEXT NOT NULL,
            title TEXT NOT NULL,
            url TEXT NOT NULL,
            audience TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            UNIQUE (collection, id)
        )""",
        "CREATE INDEX documents_by_shelf ON documents (collection, source, audience)",
        """CREATE TABLE passages (
            key INTEGER PRIMARY KEY AUTOINCREMENT,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            length INTEGER NOT NULL,
            terms TEXT NOT NULL,
            content TEXT NOT NULL
        )""",
        "CREATE INDEX passages_by_document ON passages (document, length)",
        """CREATE TABLE windows (
            passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
            embedder TEXT NOT NULL,
            position INTEGER NOT NULL,
            key TEXT NOT NULL,
            vector BLOB NOT NULL,
            PRIMARY KEY (passage, embedder, position)
        ) WITHOUT ROWID""",
        "CREATE INDEX windows_by_key ON windows (key)",
        # Terms arrive stemmed, and the ascii tokenizer leaves every other alphabet alone.
        """CREATE VIRTUAL TABLE passages_fts USING fts5 (
            terms, content=passages, content_rowid=key, tokenize=ascii, columnsize=0
        )""",
        "CREATE VIRTUAL TABLE occurrences USING fts5vocab (passages_fts, instance)",
        """CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
            INSERT INTO passages_fts (rowid, terms) VALUES (new.key, new.terms);
        END""",
        """CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
            INSERT INTO passages_fts (passages_fts, rowid, terms)
            VALUES ('delete', old.key, old.terms);
        END""",
    ):
        db.execute(statement)


@migrations()
def add_source_states(db: Database) -> None:
    db.execute(
        """CREATE TABLE sources (
            collection TEXT NOT NULL,
            source TEXT NOT NULL,
            wanted TEXT NOT NULL DEFAULT '',
            applied TEXT NOT NULL DEFAULT '',
            complete INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (collection, source)
        )"""
    )
    db.execute(
        "INSERT INTO sources (collection, source, complete)"
        " SELECT DISTINCT collection, source, 1 FROM documents"
    )


@migrations()
def add_editions(db: Database) -> None:
    db.execute("ALTER TABLE documents ADD clues TEXT NOT NULL DEFAULT '{}'")
    db.execute("ALTER TABLE documents ADD status TEXT NOT NULL DEFAULT '{}'")
    db.execute("ALTER TABLE sources ADD compared INTEGER NOT NULL DEFAULT 0")
    db.execute("UPDATE sources SET compared = complete")
