# Prometheus rules. Every web process reports the same figures, hence `max`.
groups:
  - name: khichdi
    rules:
      - alert: KhichdiUnseen
        expr: absent(khichdi_redis_up)
        for: 5m
        annotations: {summary: "The web process is down, or Prometheus lacks the operator's token."}
      - alert: KhichdiRedisDown
        expr: max(khichdi_redis_up) == 0
        for: 1m
        annotations: {summary: Redis does not answer. Chat waits until its deadline.}
      - alert: KhichdiNoWorker
        expr: max(khichdi_workers) == 0
        for: 1m
        annotations: {summary: No worker is ready. Read a worker's log.}
      - alert: KhichdiBacklog
        expr: max(khichdi_queue_jobs{lane="chat"}) > 2000
        for: 5m
        annotations: {summary: Chat is queueing. Add a worker.}
      - alert: KhichdiLosingJobs
        expr: sum(max by (outcome) (rate(khichdi_jobs_total{outcome=~"stale|failed"}[10m]))) > 0.1
        for: 10m
        annotations: {summary: Jobs go stale or break the engine. Read a worker's log.}
