"""Prometheus's text format, and the example alerts that rest on it."""

import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parents[2]
ALERTS = ROOT / "deploy" / "monitoring" / "alerts.yml"
EDGE_PREFIX = "selvedge_edge_"


def samples(text):
    """Each value by its metric's name, followed by its labels' values in the order of their names."""
    return {
        " ".join([sample.name, *(value for _, value in sorted(sample.labels.items()))]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def check_against_docs_and_alerts(text, *, of_an_edge):
    def named_in(text):
        names = {re.sub("_(bucket|count|sum)$", "", name) for name in re.findall(r"\bselvedge_[a-z_]+\b", text)}
        return {name for name in names if name.startswith(EDGE_PREFIX) == of_an_edge}

    offered = set(re.findall(r"^# TYPE (\w+)", text, re.MULTILINE))
    tables = [line for line in (ROOT / "docs" / "monitoring.md").read_text().splitlines() if line.startswith("| `")]
    assert offered == named_in("\n".join(tables))
    assert offered >= named_in(ALERTS.read_text()) > set()
