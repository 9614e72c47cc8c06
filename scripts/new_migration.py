"""Write the revision that takes the last migration's schema to the tables as they are now."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory

from gateway.storage import Database
from gateway.storage.migrations import alembic_config, migrate

with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "state.db"))) as db:
    migrate(db)
    with db.write() as conn:
        config = alembic_config(conn)
        number = len(list(ScriptDirectory.from_config(config).walk_revisions())) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
