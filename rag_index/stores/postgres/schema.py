"""The tables of the `rag_index` schema. Add a migration; never edit one that has shipped."""

from typing import Any

import psycopg

from rag_index.stores.base import StoreError

Connection = psycopg.Connection[tuple[Any, ...]]

_MIGRATIONS = (
    """
    CREATE TABLE rag_index.state (
        embedder text,
        dimension integer NOT NULL,
        generation uuid NOT NULL  -- new with every change
    );
    INSERT INTO rag_index.state VALUES (NULL, 0, gen_random_uuid());

    -- A shelf is all the documents that have one collection, source and audience.
    CREATE TABLE rag_index.documents (
        key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        shelf text COLLATE "C" NOT NULL,
        id text COLLATE "C" NOT NULL,
        version text NOT NULL,
        collection text COLLATE "C" NOT NULL,
        source text COLLATE "C" NOT NULL,
        path text NOT NULL,
        title text NOT NULL,
        url text NOT NULL,
        audience text NOT NULL,
        fingerprint text NOT NULL,
        UNIQUE (collection, id)
    );

    -- What a search reads for thousands of passages, kept apart from the text to stay small.
    CREATE TABLE rag_index.passages (
        key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        document bigint NOT NULL REFERENCES rag_index.documents ON DELETE CASCADE,
        shelf text COLLATE "C" NOT NULL,
        length integer NOT NULL,
        lexemes tsvector NOT NULL
    );
    ALTER TABLE rag_index.passages ALTER lexemes SET STORAGE MAIN;
    CREATE INDEX ON rag_index.passages (document);
    CREATE INDEX ON rag_index.passages (shelf) INCLUDE (key, length);
    -- Every search would have to read the list of pending entries that fastupdate keeps.
    CREATE INDEX ON rag_index.passages USING gin (lexemes) WITH (fastupdate = off);

    CREATE TABLE rag_index.texts (
        passage bigint PRIMARY KEY REFERENCES rag_index.passages ON DELETE CASCADE,
        terms text NOT NULL,
        content text NOT NULL
    );

    -- Vectors of two lengths meet here during a rebuild, so each embedder has its own HNSW index.
    CREATE TABLE rag_index.windows (
        passage bigint REFERENCES rag_index.passages ON DELETE CASCADE,
        embedder text COLLATE "C",
        position integer,
        key text COLLATE "C" NOT NULL,
        vector halfvec NOT NULL,
        PRIMARY KEY (passage, embedder, position)
    );
    ALTER TABLE rag_index.windows ALTER vector SET STORAGE MAIN;
    CREATE INDEX ON rag_index.windows (key);
    """,
    """
    ALTER TABLE rag_index.documents RENAME shelf TO access_group;
    ALTER TABLE rag_index.passages RENAME shelf TO access_group;
    CREATE TABLE rag_index.sources (
        collection text COLLATE "C",
        source text COLLATE "C",
        wanted text NOT NULL DEFAULT '',
        applied text NOT NULL DEFAULT '',
        complete boolean NOT NULL DEFAULT false,
        PRIMARY KEY (collection, source)
    );
    INSERT INTO rag_index.sources (collection, source, complete)
    SELECT DISTINCT collection, source, true FROM rag_index.documents;
    """,
    """
    ALTER TABLE rag_index.documents
        ADD clues text NOT NULL DEFAULT '{}', ADD status text NOT NULL DEFAULT '{}';
    ALTER TABLE rag_index.sources ADD compared boolean NOT NULL DEFAULT false;
    UPDATE rag_index.sources SET compared = complete;
    """,
)


def migrate(conn: Connection) -> None:
    """Safe when several processes start at once: one migrates while the others wait."""
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtextextended('rag_index.migrate', 0))")
        _check_server(conn)
        [(table,)] = conn.execute("SELECT to_regclass('rag_index.migrations')")
        if table is None:
            conn.execute("CREATE SCHEMA IF NOT EXISTS rag_index")
            conn.execute("CREATE TABLE rag_index.migrations (number integer PRIMARY KEY)")
        [(done,)] = conn.execute("SELECT count(*) FROM rag_index.migrations")
        if done > len(_MIGRATIONS):
            raise StoreError("the index was made by a newer version: upgrade this installation")
        for number, script in enumerate(_MIGRATIONS[done:], done + 1):
            conn.execute(script)
            conn.execute("INSERT INTO rag_index.migrations VALUES (%s)", (number,))


def _check_server(conn: Connection) -> None:
    if conn.info.parameter_status("server_encoding") != "UTF8":
        raise StoreError("the PostgreSQL database must be created with ENCODING 'UTF8'")
    try:
        conn.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (psycopg.NotSupportedError, psycopg.errors.UndefinedFile) as error:
        raise StoreError("install pgvector 0.8 or later on the PostgreSQL server") from error
    except psycopg.errors.InsufficientPrivilege as error:
        raise StoreError("have a superuser run CREATE EXTENSION vector in this database") from error
    [(version,)] = conn.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if [int(part) for part in version.split(".")[:2]] < [0, 8]:
        raise StoreError(
            f"pgvector is {version}: install 0.8 or later, then ALTER EXTENSION vector UPDATE"
        )
