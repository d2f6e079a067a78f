"""A worker's side of analytics, for a test with an edge of its own."""

from selvedge.contract import analytics_pb2, edge_pb2, events_pb2
from tests.support.waiting import wait_for


def privacy(addresses):
    return {bytes([edge_pb2.PRIVACY]): analytics_pb2.Privacy(addresses=addresses).SerializeToString()}


class Collector:
    """Keeps all the records that it has been sent."""

    def __init__(self, edge):
        self.edge, self.records, self.request = edge, events_pb2.Records(), events_pb2.Collect()

    def collect(self):
        with self.edge.connect() as worker:
            collected = worker.call(collect=self.request).collected
        self.request.run, self.request.positions[:] = collected.run, collected.positions
        self.records.MergeFromString(b"".join(collected.records))
        return self.records

    def watch(self, *watches):
        del self.request.watches[:]
        self.request.watches.extend(watches)
        self.collect()

    def wait_for_requests(self, count):
        """Top lists are written before totals but read after them, so they are complete by then too."""
        wait_for(lambda: sum(usage.requests for usage in self.collect().usages) >= count, f"{count} requests")

    def usages(self, site):
        return [usage for usage in self.records.usages if usage.zone_id == site.zone.id]

    def tops(self, site):
        return [tops for tops in self.records.tops if tops.zone_id == site.zone.id]
