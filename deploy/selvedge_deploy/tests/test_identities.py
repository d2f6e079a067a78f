import pytest
from cryptography import x509

from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.tls.authorities import authority_for, common_name, sign
from selvedge.tls.keys import new_key
from selvedge.tls.models import Purpose
from selvedge_deploy import identities
from selvedge_deploy.errors import StackError
from selvedge_deploy.folder import DataFolder
from selvedge_deploy.pki import LIFETIME, Authority


def test_a_folder_with_authorities_in_files_keeps_its_local_ca_and_its_edges_keys_and_no_other_key(db, tmp_path):
    folder = DataFolder(tmp_path)
    trusted = Authority(folder.local_ca.parent, "Selvedge local CA").certificate.read_bytes()
    fleet = Authority(folder.fleet)
    fleet.issue_workers()
    edge_key = fleet.issue_edge("edge-1").key.read_bytes()
    set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)

    for _ in range(2):
        identities.publish_local_ca(folder)
        identity = identities.certify_edges(folder)["edge-1"]
        assert (folder.local_ca.read_bytes(), identity.key.read_bytes()) == (trusted, edge_key)
        assert list(tmp_path.rglob("*.key")) == [identity.key]
    leaf = sign(authority_for(Purpose.LOCAL), new_key().public_key(), common_name("a.test"), ["a.test"], LIFETIME)
    leaf.verify_directly_issued_by(x509.load_pem_x509_certificate(trusted))


def test_a_folder_that_has_lost_its_key_says_so(db, tmp_path, settings):
    set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)
    identities.certify_edges(DataFolder(tmp_path))
    settings.SECRET_KEY = "another"
    with pytest.raises(StackError, match="Put back"):
        identities.certify_edges(DataFolder(tmp_path))
