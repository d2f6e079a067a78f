import json
from dataclasses import asdict, replace
from zipfile import ZipFile

import pytest

from selvedge_deploy.backups import archive
from selvedge_deploy.errors import StackError

MANIFEST = archive.Manifest(1, "0.1.0", "today", "example.net", "", True, 2, ["home"], ["zones.0001_initial"], [])
KEYS = archive.Keys(["a wrapping key"], {"settings.env": "A=b"})
DUMP = b"what pg_dump wrote"


def write(path, manifest=MANIFEST):
    with archive.writing(path) as file:
        archive.write_parts(file, manifest, KEYS, lambda dump: dump.write(DUMP))
    return path


def read(path):
    with archive.reading(path) as backup, backup.dump() as dump:
        return backup.manifest, backup.keys, dump.read()


def test_any_cut_or_changed_byte_is_refused_or_harmless(tmp_path):
    whole, damaged = write(tmp_path / "backup").read_bytes(), tmp_path / "damaged"
    assert read(tmp_path / "backup") == (MANIFEST, KEYS, DUMP)
    for at in range(len(whole)):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]):
            damaged.write_bytes(content)
            try:
                with archive.reading(damaged):
                    pass
            except StackError:
                continue
            assert read(damaged) == (MANIFEST, KEYS, DUMP)


def test_a_stream_whose_dump_broke_off_does_not_pass_for_a_backup(tmp_path, capsysbinary):
    def break_off(dump):
        dump.write(DUMP[:4])
        raise StackError("pg_dump failed")

    with pytest.raises(StackError, match="pg_dump"), archive.writing(archive.STANDARD_STREAM) as file:
        archive.write_parts(file, MANIFEST, KEYS, break_off)
    (tmp_path / "backup").write_bytes(capsysbinary.readouterr().out)
    with pytest.raises(StackError, match="is damaged"):
        read(tmp_path / "backup")


def test_one_without_keys_says_so_and_has_none(tmp_path):
    path = write(tmp_path / "backup", replace(MANIFEST, has_keys=False))
    assert "does not hold the keys" in str(read(path)[0])
    assert b"wrapping key" not in path.read_bytes()


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [({"format": 2}, "newer Selvedge"), ([], "no JSON object"), (asdict(MANIFEST) | {"edges": [1]}, "its edges is")],
)
def test_a_manifest_that_is_not_understood_is_refused(tmp_path, manifest, cause):
    with ZipFile(tmp_path / "backup", "w") as file:
        file.writestr(archive.MANIFEST, json.dumps(manifest))
    with pytest.raises(StackError, match=cause):
        read(tmp_path / "backup")


def test_the_file_is_private_appears_whole_or_not_at_all_and_replaces_none(tmp_path):
    with pytest.raises(KeyboardInterrupt), archive.writing(tmp_path / "backup"):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
    assert write(tmp_path / "backup").stat().st_mode & 0o777 == 0o600
    with pytest.raises(StackError, match="exists already"):
        write(tmp_path / "backup")
    with pytest.raises(StackError, match="cannot be written: No such file"):
        write(tmp_path / "missing" / "backup")
