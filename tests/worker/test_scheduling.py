import threading
import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from khichdi.bot.bench.installation import until
from khichdi.errors import KhichdiError
from khichdi.worker.scheduling import Scheduler, cron_trigger
from khichdi.worker.store.facts import RETRAINING_LEASE, RETRAINING_OUTCOME, RETRAINING_REQUEST

MONDAY = datetime(2027, 1, 4, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "due"),
    [
        ("30 3 * * *", "Tue 05 03:30"),
        ("0 4 * * 0", "Sun 10 04:00"),
        ("0 4 * * 7", "Sun 10 04:00"),
        ("0 4 * * 1", "Mon 11 04:00"),
        ("0 4 * * FRI-SUN", "Fri 08 04:00"),
        ("0 4 * * */3", "Wed 06 04:00"),
        ("0 4 20 * 4", "Thu 07 04:00"),
    ],
)
def test_cron_is_read_as_cron_reads_it(cron, due):
    assert f"{cron_trigger(cron, ZoneInfo('Asia/Kolkata')).get_next_fire_time(None, MONDAY):%a %d %H:%M}" == due


@pytest.mark.parametrize("cron", ["nightly", "61 * * * *", "0 4 * * 9", "* * * * * * *"])
def test_a_bad_cron_line_is_named(cron):
    with pytest.raises(KhichdiError, match="KHICHDI_RETRAIN_CRON"):
        cron_trigger(cron, ZoneInfo("UTC"))


@pytest.mark.parametrize(("days_away", "is_made_up"), [(0, False), (5, True)])
def test_a_missed_run_is_asked_for_once(settings, store, days_away, is_made_up):
    store.facts.set("schedule last fired", str(time.time() - days_away * 86_400))
    (stop := threading.Event()).set()
    Scheduler(settings, store).run(stop)
    request = store.facts.get(RETRAINING_REQUEST)
    Scheduler(settings, store).run(stop)
    assert bool(request) == is_made_up
    assert store.facts.get(RETRAINING_REQUEST) == request


async def test_a_request_waits_for_the_lease_and_is_skipped_when_nothing_changed(installation):
    store = installation.open_store()
    store.facts.lease(RETRAINING_LEASE, "a run that was killed", 2)
    store.facts.request_retraining()
    installation.start("scheduler")
    await until(lambda: not store.facts.get(RETRAINING_REQUEST))
    assert store.facts.get(RETRAINING_OUTCOME).startswith("Skipped")
    assert store.runs.recent(1) == []
