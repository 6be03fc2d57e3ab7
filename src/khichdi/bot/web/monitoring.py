"""`/healthz` and `/metrics`. The counts live in Redis, so any web process reports for all workers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString
from redis.exceptions import RedisError

from khichdi.bot.web.requests import SERVICE
from khichdi.worker.queue.statistics import DELAY_BOUNDS_SECONDS, Snapshot

routes = web.RouteTableDef()


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    await request.app[SERVICE].queue.require_service()
    return web.json_response({"status": "ok"})


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    try:
        snapshot = await request.app[SERVICE].snapshot()
    except RedisError:
        snapshot = None
    return web.Response(body=generate_latest(_Metrics(snapshot)), headers={"Content-Type": CONTENT_TYPE_LATEST})


@dataclass(frozen=True)
class _Metrics:
    snapshot: Snapshot | None

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("khichdi_redis_up", "Whether Redis answers.", value=self.snapshot is not None)
        if not self.snapshot:
            return
        total = self.snapshot.total
        yield GaugeMetricFamily("khichdi_workers", "Workers that are ready.", value=len(self.snapshot.workers))
        backlog = GaugeMetricFamily("khichdi_queue_jobs", "Jobs waiting or in hand.", labels=["lane"])
        for lane, jobs in self.snapshot.backlog.items():
            backlog.add_metric([lane], jobs)
        yield backlog
        finished = CounterMetricFamily("khichdi_jobs", "Jobs finished.", labels=["outcome"])
        for outcome, jobs in total.outcomes.items():
            finished.add_metric([outcome], jobs)
        yield finished
        yield CounterMetricFamily("khichdi_batches", "Batches served.", value=total.counts.get("batches", 0))
        buckets = list(zip(map(floatToGoString, DELAY_BOUNDS_SECONDS), accumulate(total.delays), strict=True))
        yield HistogramMetricFamily(
            "khichdi_delay_seconds", "From queueing to result.", buckets=buckets, sum_value=total.delay_sum_seconds
        )
