import redis

from selvedge.api.tasks import CERTIFICATE_QUEUE
from selvedge_workers import tasks


def test_a_queue_that_has_no_worker_yet_does_not_fill_redis(site, settings, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_UNCLAIMED", 3)
    site.add("www", "A", "127.0.0.1", proxied=True)
    site.publish()
    with redis.Redis.from_url(settings.REDIS_URL) as broker:
        broker.delete(CERTIFICATE_QUEUE)
        for _ in range(5):
            tasks.sweep()
        assert broker.llen(CERTIFICATE_QUEUE) == 3
