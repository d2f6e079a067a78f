"""`selvedge app`, as a developer runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from selvedge.marketplace.packages.tests.samples import files, zipped
from selvedge_deploy.cli import main
from tests.support.api import policy


@pytest.fixture
def selvedge_app(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        main(["app", *arguments])
        return capsys.readouterr().out

    return run


def test_a_new_app_passes_the_check_as_a_folder_and_as_a_zip(selvedge_app):
    selvedge_app("new", "snow-flakes")
    report = selvedge_app("check", "snow-flakes")
    assert report.startswith("Snow flakes 0.1.0 is fine.\nCarries: scripts, styles\n")
    assert selvedge_app("check", shutil.make_archive("app", "zip", base_dir="snow-flakes")) == report
    assert selvedge_app("check", "snow-flakes/install.json") == report
    Path("snow-flakes/app.js").rename("snow-flakes/App.js")
    Path("bare.zip").write_bytes(zipped({name: text for name, text in files().items() if name != "selvedge.json"}))
    for arguments, words in (
        (["publish", "bare.zip"], "with --name and --version"),
        (["new", "snow-flakes"], "snow-flakes is not empty"),
        (["check", "snow-flakes"], "app.js: The package has no such file.* It has App.js"),
        (["check", "nowhere"], "nowhere: No such file or directory"),
        (["publish", "app.zip", "--api="], "Give the address of your Selvedge"),
    ):
        with pytest.raises(SystemExit, match=words):
            selvedge_app(*arguments)


def test_rules_are_checked_without_settings_servers_or_an_edge(tmp_path):
    rules = [{"expression": text, "action": "block"} for text in ('http.host matches "^a+$"', "http.hots eq 1")]
    (tmp_path / "app.zip").write_bytes(zipped(files(firewall=rules)))
    command = [Path(sys.executable).with_name("selvedge"), "app", "check", tmp_path / "app.zip"]
    environment = {"PATH": os.environ["PATH"], "SELVEDGE_EDGE_BINARY": str(tmp_path / "absent")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("selvedge: install.json, at /firewall/1: ")


def test_publishing_uploads_drafts_and_versions(selvedge_app, api_url, owner, stranger, monkeypatch):
    grant = policy(["Account Apps Write", "Account Settings Read"], {"com.cloudflare.api.account.*": "*"})
    monkeypatch.setenv(
        "SELVEDGE_TOKEN", owner.call("POST", "/user/tokens", {"name": "ci", "policies": [grant]})["value"]
    )
    monkeypatch.setenv("SELVEDGE_API", api_url)
    selvedge_app("new", ".", "--name=Snow")
    assert selvedge_app("publish", "--draft").startswith("Snow 0.1.0 is uploaded as a draft.")
    assert "waiting for the operator" in selvedge_app("publish", "--version=1.0", "--submit")
    [app] = owner.get(f"{owner.account}/apps")
    assert [(each["version"], each["status"]) for each in app["versions"]] == [("1.0", "in_review"), ("0.1.0", "draft")]

    stranger.admit(owner, "Administrator")
    for arguments, words in (
        ([], f"(?s)--account ID.*{stranger.organization.id.hex}  Stranger"),
        ([f"--account={owner.organization.id.hex}", "--version=1.0"], "Snow has a version 1.0 already"),
        (["--token=wrong"], "Authorization"),
        ([f"--api={api_url}/elsewhere"], "not as Selvedge's API does"),
    ):
        with pytest.raises(SystemExit, match=words):
            selvedge_app("publish", *arguments)
