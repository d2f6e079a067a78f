"""YAML as people save it reads right, or is refused by its line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selvedge.changes.scopes import ScopeKind
from selvedge.rules.phases import phases
from selvedge_deploy.configuration import shapes
from selvedge_deploy.configuration.files import ZoneFile, as_yaml
from selvedge_deploy.configuration.nodes import parse
from selvedge_deploy.configuration.sections.rules import PHASES
from selvedge_deploy.errors import StackError

SAMPLE = Path(__file__).with_name("zone_file.yaml")
RECORD = "records:\n  - name: a\n    type: A\n"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.fixture
def read(tmp_path):
    def saved_and_read(content):
        (tmp_path / "zone.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return ZoneFile(tmp_path / "zone.yaml").sections

    return saved_and_read


def test_a_value_is_what_its_place_needs_however_the_file_was_saved(read):
    text = SAMPLE.read_text(encoding="utf-8")
    clean = read(text)
    assert clean["records"][5] == {
        "name": "no",
        "type": "TXT",
        "content": "1.10",
        "comment": "Café",
        "tags": ["b:2", "a:1"],
    }
    assert (clean["records"][1]["proxied"], clean["records"][1]["name"]) == (True, "WWW.shop.test.")
    [header] = clean["rules"]["http_response_headers_transform"]
    assert header["action_parameters"]["headers"]["X-Version"]["value"] == "1.10"
    for saved in (text.encode("utf-8-sig"), text.encode("utf-16"), text.replace("\n", "\r\n"), f"---\n{text}---\n"):
        assert read(saved) == clean


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("# nothing\n", "line 1: The file is empty"),
        ("zone: a.test\nrecords:\n", r"line 2: records must be a list.* write \[\]"),
        ("zone: a.test\nrecods: []\n", "line 2: There is no key 'recods' here. Did you mean records"),
        (RECORD + "    proxyed: true\n", "line 4: .* Did you mean proxied"),
        (RECORD + "    name: b\n", "line 4: name is given twice, first on line 2"),
        (RECORD + "    ttl: 5m\n", "line 4: ttl must be a whole number"),
        (RECORD + "    proxied: maybe\n", "line 4: proxied must be true or false"),
        (RECORD + "    content: [a]\n", "line 4: content must be one value"),
        (RECORD + "\tttl: 60\n", "line [34]: .* not tabs"),
        ("zone:\N{NO-BREAK SPACE}a.test\n" + RECORD, "line 2: .* no-break space"),
        (f"```yaml\n{RECORD}```\n", "line 1: .* Markdown fence"),
        (RECORD + "  - name: @\n", "line 4: .* needs quotes"),
        (RECORD + "  - name: *.dev\n", "line 4: .* needs quotes"),
        (RECORD + "  - name: b\n", "line 4: This needs a value for type"),
        (RECORD + "    comment: !!python/name:os.sep\n", "line 4: Tags such as"),
        (RECORD + "---\nzone: b.test\n", "line 5: A second document"),
        ((RECORD + "    comment: Café\n").encode("cp1252"), "line 4: This is not text in UTF-8"),
        ("a: " + "[" * 30 + "]" * 30, "line 1: This is nested more than"),
        (ALIASES, "line 8: A file may have at most"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_refused_by_its_line(read, content, words):
    with pytest.raises(StackError, match=words):
        read(content)


_TEXTS = st.text() | st.sampled_from(["on", "no", "1.10", "010", "5", "~", "null", "tRue", "<<", " a\n b \n\n", "1e3"])


@given(
    st.recursive(
        _TEXTS | st.booleans() | st.integers(-(10**17), 10**17),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXTS, inner, max_size=3),
        max_leaves=6,
    )
)
def test_whatever_is_exported_is_read_back_the_same(value):
    assert shapes.read(parse(as_yaml({"key": value}).encode()), object, "") == {"key": value}


def test_every_phase_of_a_zone_is_exported():
    assert set(PHASES) == {name for name, phase in phases().items() if ScopeKind.ZONE in phase.scopes}


def test_the_command_needs_no_settings_and_no_database():
    command = [Path(sys.executable).with_name("selvedge"), "diff", SAMPLE]
    done = subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert done.stderr.startswith("selvedge: Give the address of your Selvedge")
