from unittest.mock import Mock, create_autospec

import pytest

from selvedge_deploy.backups import restoring
from selvedge_deploy.backups.commands import restore_to
from selvedge_deploy.backups.sites import Installation
from selvedge_deploy.install import layout


def test_a_restore_works_with_the_settings_that_the_services_will_have(tmp_path, monkeypatch):
    for name in ("SECRETS", "MADE_SETTINGS", "OWN_SETTINGS"):
        monkeypatch.setattr(layout, name, tmp_path / getattr(layout, name).name)
    monkeypatch.setattr(layout, "share_with_service", lambda path: None)
    layout.SECRETS.write_text("SELVEDGE_SECRET_KEY=new\nPGPASSWORD=new\n")
    layout.MADE_SETTINGS.write_text("SELVEDGE_DATABASE_URL=new\nSELVEDGE_URL=made\n")
    here = layout.environment()
    saved = "\ufeffSELVEDGE_SECRET_KEY=old\r\n export PGPASSWORD = old\nSELVEDGE_DATABASE_URL=old\nSELVEDGE_URL=own\n"

    with Installation().to_restore({"settings.env": saved}) as settings:
        Installation().take({"settings.env": saved})
    assert settings == layout.environment() == here | {"SELVEDGE_URL": "own"}

    with Installation().to_restore({"settings.env": "SELVEDGE_URL=another"}) as settings:
        Installation().take({"settings.env": "SELVEDGE_URL=another"})
    assert settings == layout.environment() == here | {"SELVEDGE_URL": "own"}


@pytest.mark.parametrize(("step", "starts"), [("load", True), ("settle", False)])
def test_no_worker_starts_on_a_database_that_is_half_restored(monkeypatch, capsys, step, starts):
    restore, site = create_autospec(restoring.Restore), create_autospec(Installation, instance=True)
    getattr(restore.return_value, step).side_effect = KeyboardInterrupt
    monkeypatch.setattr(restoring, "Restore", restore)
    with pytest.raises(KeyboardInterrupt):
        restore_to(site, Mock(), ["revoked"], may_replace=True)
    assert (site.stop.called, site.start.called) == (True, starts)
    assert ("half done" in capsys.readouterr().err) != starts
