import pytest

from selvedge_deploy.cli import main
from selvedge_deploy.errors import StackError
from selvedge_deploy.install.layout import read_settings
from selvedge_deploy.install.plan import Plan


def test_the_edge_listens_on_the_machines_public_addresses_or_behind_nat_on_its_private_ones():
    own = ["10.0.0.5", "11.0.0.5", "fd00::5", "2a00::5"]
    assert Plan("example.net").placed(own).listening == ["11.0.0.5", "2a00::5"]
    behind_nat = Plan("example.net", public=["198.51.100.7", "2a00::5"]).placed(["10.0.0.5", "fd00::5", "2a00::5"])
    assert "--dns 10.0.0.5:53 --http 10.0.0.5:80 --https 10.0.0.5:443 --dns [2a00::5]:53" in behind_nat.edge_flags()
    assert behind_nat.settings(5432)["SELVEDGE_OWN_RANGES"] == "198.51.100.7,2a00::5,10.0.0.5"
    with pytest.raises(StackError, match="--address"):
        Plan("example.net").placed(["10.0.0.5"])
    with pytest.raises(StackError, match="no address of its family"):
        Plan("example.net", public=["2001:db8::7"]).placed(["10.0.0.5"])


def test_settings_read_as_people_save_them(tmp_path):
    path = tmp_path / "settings.env"
    path.write_bytes(b'\xef\xbb\xbf# mine\r\n\r\nA = smtp://a:p#$x=@h \r\nexport B="N <n@h>"\r\nC=\'it\'\r\nD=\r\nE=""')
    assert read_settings(path) == {"A": "smtp://a:p#$x=@h", "B": "N <n@h>", "C": "it", "D": "", "E": ""}
    path.write_text("A=1\nhunter2\n")
    with pytest.raises(StackError, match=r"^Line 2 of \S+ is not NAME=value\.$"):
        read_settings(path)


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--domain", "https://example.net", "is not a domain"),
        ("--domain", "198.51.100.7", "is not a domain"),
        ("--preview-domain", "co.uk", "public suffix"),
        ("--email", "a@example.net\nSELVEDGE_LOCAL=1", "is not a mail address"),
        ("--address", "127.0.0.53", "no visitor can reach"),
    ],
)
def test_a_wrong_option_is_refused_by_name(capsys, flag, value, cause):
    with pytest.raises(SystemExit):
        main(["install", flag, value, "--help"])  # which would end it before it could install anything
    assert cause in capsys.readouterr().err
