"""The subprocess that prepares one model: ``python -m rag_index.encoders ROLE NAME FOLDER``.

Standard output carries only the cause of a failure. Download bars go to standard error.
"""

import logging
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import cast

from rag_index.encoders.base import Role
from rag_index.encoders.hub import fetch
from rag_index.errors import RagError


def main(role: str, name: str, folder: str) -> int:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(sys.stderr):
            fetch(name)  # before torch is imported, so that a missing model is reported at once
            from rag_index.encoders.export import export

            export(cast(Role, role), name, Path(folder))
    except RagError as error:
        print(error)
        return 1
    except Exception as error:
        print(f"{name} could not be prepared as the {role}: {type(error).__name__}: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
