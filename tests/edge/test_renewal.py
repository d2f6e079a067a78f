"""The control port's new certificate, and the workers' new authorities."""

import pytest

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.pki import read_key
from tests.edge.harness import Worker
from tests.edge.scopes import zone
from tests.edge.tls_scopes import Ca

EDGES_CA, WORKERS_CA = Ca("Edges"), Ca("Workers")


def certify(edge):
    return EDGES_CA.issue("edge-1", key=read_key(edge.identity.key)).der


def renew(worker, certificate, *authorities):
    renewal = pb.Renewal(certificate=certificate, workers_authorities=authorities)
    [result] = worker.call(renewal=renewal).results.results
    return result


def connect(edge, *, is_new):
    """As a worker that the new authority has certified, or else the one in `--ca`."""
    context = edge.tls(None if is_new else edge.workers_identity)
    context.load_verify_locations(cadata=EDGES_CA.pem)
    if is_new:
        context.load_cert_chain(WORKERS_CA.issue("workers", client=True).save(edge.folder))
    return Worker(edge.control, context)


def shown(edge, *, is_new):
    """The edge's certificate, or None if it does not let this worker in."""
    try:
        with connect(edge, is_new=is_new) as worker:
            worker.call(ping=pb.Ping())
            return worker.socket.getpeercert(binary_form=True)
    except OSError:
        return None


def restart(edge, *, is_new):
    edge.process.start()
    edge.process.wait_until(lambda: shown(edge, is_new=is_new))


def test_renewed_certificate_is_shown_and_connections_go_on(edge):
    certificate = certify(edge)
    with edge.connect() as worker:
        assert renew(worker, certificate).outcome == pb.Result.APPLIED
        assert worker.call(ping=pb.Ping()).HasField("ping")
    assert shown(edge, is_new=False) == certificate


def test_dropped_authority_loses_its_open_connections_too(edge):
    with edge.connect() as earlier, edge.connect() as worker:
        assert renew(worker, certify(edge), WORKERS_CA.der).outcome == pb.Result.APPLIED
        with pytest.raises(ConnectionError):
            earlier.call(hello=pb.Hello())
    assert shown(edge, is_new=True)
    assert not shown(edge, is_new=False)


def test_renewals_outlast_a_restart_and_a_damaged_store(edge):
    edge.push(zone("shop.test"))
    with edge.connect() as worker:
        renew(worker, certify(edge), WORKERS_CA.der)
    with connect(edge, is_new=True) as worker:
        for _ in range(2):
            certificate = certify(edge)
            assert renew(worker, certificate).outcome == pb.Result.APPLIED
    edge.stop()
    (edge.store / "data.mdb").write_bytes(b"\xa5" * 20_000)
    restart(edge, is_new=True)
    assert "the store is damaged" in edge.log
    assert shown(edge, is_new=True) == certificate
    assert not shown(edge, is_new=False)


def test_renewal_that_was_half_written_leaves_the_one_before(edge):
    earlier, later = certify(edge), certify(edge)
    with edge.connect() as worker:
        renew(worker, earlier)
        renew(worker, later)
    edge.stop()
    path = edge.store / "renewal"
    path.write_bytes(path.read_bytes()[:-100])
    restart(edge, is_new=False)
    assert shown(edge, is_new=False) == earlier


def test_new_files_from_the_operator_take_the_place_of_a_renewal(edge):
    with edge.connect() as worker:
        renew(worker, certify(edge), WORKERS_CA.der)
    edge.stop()
    edge.authority.issue_edge("edge-1")
    edge.start()
    assert not shown(edge, is_new=True)


@pytest.mark.parametrize(
    ("reason", "parts"),
    [
        ("cannot be parsed", lambda _: [b"nonsense"]),
        ("not for this edge's key", lambda _: [EDGES_CA.issue("edge-1").der]),
        ("not for this edge's key", lambda _: [EDGES_CA.issue("edge-1", kind="rsa").der]),
        ("authority's certificate cannot be parsed", lambda edge: [certify(edge), b"nonsense"]),
        ("not that of an authority", lambda edge: [certify(edge), WORKERS_CA.issue("workers").der]),
    ],
)
def test_unusable_renewal_is_refused_and_changes_nothing(edge, reason, parts):
    before = shown(edge, is_new=False)
    with edge.connect() as worker:
        result = renew(worker, *parts(edge))
    assert result.outcome == pb.Result.REFUSED
    assert reason in result.reason
    assert shown(edge, is_new=False) == before
