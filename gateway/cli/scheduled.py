"""The process that `serve` starts for a scheduled sync. It is no command of its own."""

import os
import pickle
import signal
import sys
import time
from contextlib import closing


def main() -> None:
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server decides when we stop.

    from gateway import logs
    from gateway.bootstrap import open_database, open_index
    from gateway.indexing import schedule, sync_all
    from gateway.indexing.in_force import OutdatedSettings
    from gateway.indexing.lease import SyncLease

    logs.configure("WARNING", "json")
    order: schedule.Order = pickle.load(sys.stdin.buffer)
    began = time.monotonic()

    def clock() -> float:
        return order.issued_at + time.monotonic() - began

    try:
        with closing(open_database(order.settings)) as db:
            done = sync_all(
                order.settings,
                open_index(order.settings),
                db,
                clock=clock,
                only=order.sources,
                reading_seconds=schedule.READING_SECONDS,
                lease=SyncLease(clock, order.holder),
            )
        for report in done:
            for caution in report.new_cautions:
                about = {"tenant": report.collection, "source": report.source, "caution": caution}
                schedule.log.warning("sync needs attention", extra=about)
    except OutdatedSettings:
        pass  # The next check orders a sync under the newer ones.
    except Exception:  # A plain traceback could quote a document.
        schedule.log.exception("sync crashed")
        sys.exit(1)
