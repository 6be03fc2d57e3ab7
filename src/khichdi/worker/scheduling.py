"""The scheduler: retraining by the clock or on request, and deleting what has been kept long enough."""

import logging
import re
import sys
import time
from datetime import UTC, datetime
from threading import Event
from zoneinfo import ZoneInfo

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

from khichdi.errors import KhichdiError
from khichdi.settings import Settings
from khichdi.worker.children import start_child, stop_child
from khichdi.worker.pulse import Pulse
from khichdi.worker.shelf import Shelf
from khichdi.worker.store import Store
from khichdi.worker.store.facts import RETRAINING_LEASE, RETRAINING_REQUEST

log = logging.getLogger(__name__)

_LAST_FIRED = "schedule last fired"
_POLL_SECONDS = 0.5
_DAY_SECONDS = 86_400
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")


def cron_trigger(expression: str, timezone: ZoneInfo) -> OrTrigger:
    """As cron reads it, which APScheduler does not: Sunday is 0, and either day field may match."""
    try:
        *second, minute, hour, day, month, weekday = expression.lower().split()
        if len(second) > 1:
            raise ValueError("it has too many fields")
        weekdays = ",".join(_WEEKDAYS[number % 7] for part in weekday.split(",") for number in _weekday_numbers(part))
        either = [(day, weekdays)] if "*" in (day[0], weekday[0]) else [(day, "*"), ("*", weekdays)]
        clock = {"second": second[0] if second else 0, "minute": minute, "hour": hour, "month": month}
        return OrTrigger(
            [CronTrigger(day=days, day_of_week=names, timezone=timezone, **clock) for days, names in either]
        )
    except ValueError as error:
        raise KhichdiError(f"KHICHDI_RETRAIN_CRON is not a cron line such as '30 3 * * *': {error}.") from None


def _weekday_numbers(part: str) -> range:
    numeric = re.sub("|".join(_WEEKDAYS), lambda name: str(_WEEKDAYS.index(name[0])), part.replace("-sun", "-7"))
    if not (match := re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", numeric.replace("*", "0-6"))):
        raise ValueError(f"{part} is not a day of the week")
    return range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))


class Scheduler:
    """A run is asked for in the store, and the request stands until a run has ended by itself.

    So a run that is missed or killed is made up, once, and several schedulers make one run.
    """

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._pulse = Pulse(settings.data_dir, "scheduler")
        self._trigger = cron_trigger(settings.retrain_cron, settings.timezone)

    def run(self, stop: Event) -> None:
        self._catch_up()
        clock = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        clock.add_job(self._fire, self._trigger)
        clock.add_job(self.tidy, "interval", hours=1, next_run_time=datetime.now(UTC))
        clock.start()
        try:
            while not stop.wait(_POLL_SECONDS):
                self._pulse()
                facts = self._store.facts
                if (request := facts.get(RETRAINING_REQUEST)) and not facts.get(RETRAINING_LEASE):
                    self._retrain(request, stop)
        finally:
            clock.shutdown()

    def tidy(self) -> None:
        kept_since = time.time() - self._settings.keep_messages_days * _DAY_SECONDS
        self._store.outbox.purge(kept_since)
        self._store.corrections.purge(kept_since)
        self._store.servers.delete_departed(time.time() - self._settings.removal_grace_days * _DAY_SECONDS)

    def _catch_up(self) -> None:
        if not (last_fired := self._store.facts.get(_LAST_FIRED)):
            self._store.facts.set(_LAST_FIRED, str(time.time()))
        else:
            due = self._trigger.get_next_fire_time(None, datetime.fromtimestamp(float(last_fired) + 1, UTC))
            if due and due <= datetime.now(UTC):
                self._fire()
        serving = self._store.versions.serving()
        if serving and not Shelf(self._settings).usable(serving):  # after an upgrade, say
            self._fire()

    def _fire(self) -> None:
        self._store.facts.request_retraining()
        self._store.facts.set(_LAST_FIRED, str(time.time()))

    def _retrain(self, request: str, stop: Event) -> None:
        child = start_child([sys.executable, "-m", "khichdi", "retrain", "--background"])
        while child.poll() is None and not stop.wait(_POLL_SECONDS):
            self._pulse()
        if child.poll() is None:
            stop_child(child)
        else:
            self._store.facts.clear(RETRAINING_REQUEST, request)
