"""A purge's receipt means that no edge serves the old bytes, nor one that was away once it is back."""

from itertools import count

from tests.support.waiting import wait_for
from tests.support.web import serving


def test_a_purge_holds_on_every_edge_and_on_one_that_missed_it(stack):
    numbers = count()

    def answer(request):
        return 200, {"Cache-Control": "max-age=600", "Cache-Tag": request.path[1]}, b"%d" % next(numbers)

    def bodies(path):
        return [edge.fetch(zone["name"], path)[1] for edge in stack.edges]

    zone = stack.add_zone()
    with serving(answer) as port:
        stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings={"origin_port": port})
        purged, kept = bodies("/a.css"), bodies("/b.css")
        assert bodies("/a.css") == purged
        with stack.frozen("edge-2"):
            saved = stack.call("POST", f"/zones/{zone['id']}/purge_cache", {"tags": ["a"]}, wait=0)
            assert stack.edge_states(saved)["edge-2"] != "serving"
        wait_for(lambda: set(stack.edge_states(saved).values()) == {"serving"})
        assert not set(bodies("/a.css")) & set(purged)
        assert bodies("/b.css") == kept
    stack.call("DELETE", f"/zones/{zone['id']}")
