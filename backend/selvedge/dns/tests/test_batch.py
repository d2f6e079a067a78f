from selvedge.changes.models import Change
from selvedge.dns import limits

ALIAS = {"name": "a", "type": "CNAME", "content": "b.example.com"}
ADDRESS = {"name": "a", "type": "A", "content": "192.0.2.2"}


def test_a_batch_runs_deletes_patches_puts_and_posts_as_one_change(zone):
    gone, moved, replaced = (zone.add(name, "A", "192.0.2.1") for name in "abc")
    changes = Change.objects.count()
    result = zone.batch(
        posts=[{**ALIAS, "name": "c"}],
        puts=[{"id": replaced["id"], **ALIAS, "name": "b"}],
        patches=[{"id": moved["id"], "name": "a"}, {"id": moved["id"], "ttl": 60}],
        deletes=[{"id": gone["id"]}],
    )
    assert zone.lines() == ["a 60 A 192.0.2.1", "b 1 CNAME b.example.com", "c 1 CNAME b.example.com"]
    assert result["deletes"] == [gone]
    assert [len(result[key]) for key in ("patches", "puts", "posts")] == [2, 1, 1]
    assert Change.objects.count() == changes + 1


def test_a_refused_batch_names_its_item_and_changes_nothing(zone):
    record = zone.add("a", "A", "192.0.2.1")
    for operations, status, pointer in (
        ({"posts": [ALIAS, ADDRESS]}, 400, "/posts/1/name"),
        ({"posts": [ALIAS, {**ADDRESS, "content": "x"}]}, 400, "/posts/1/content"),
        ({"posts": [ALIAS, {**ADDRESS, "ttl": "x"}]}, 400, "/posts/1/ttl"),
        ({"patches": [{"id": record["id"], "ttl": 60}]}, 404, "/patches/0/id"),
    ):
        error = zone.api.refusal("POST", f"{zone.path}/batch", {"deletes": [record], **operations}, status=status)
        assert error["source"]["pointer"] == pointer
        assert zone.listed() == [record]


def test_an_empty_batch_is_no_change(zone):
    response = zone.api.send("POST", f"{zone.path}/batch", {"posts": None})
    assert response.json()["result"] == {"deletes": [], "patches": [], "puts": [], "posts": []}
    assert "Selvedge-Change" not in response


def test_an_oversized_batch_is_refused(zone):
    body = {"posts": [{}] * limits.MAX_BATCH, "deletes": [{}]}
    assert zone.api.refusal("POST", f"{zone.path}/batch", body)["message"] == "A batch has at most 5,000 items."


def test_batches_lists_and_imports_make_no_query_per_record(zone, django_assert_max_num_queries):
    calls = (
        lambda: zone.batch(posts=[{**ADDRESS, "name": f"h{number}"} for number in range(200)]),
        lambda: zone.load("$GENERATE 1-200 g$ A 192.0.2.$"),
        zone.export,
        zone.clear,
    )
    for call in calls:
        with django_assert_max_num_queries(30):
            call()
