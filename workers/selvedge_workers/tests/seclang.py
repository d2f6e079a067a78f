"""A small rule set of our own, laid out and steered as the Core Rule Set is."""

from selvedge.firewall.managed import OWASP
from selvedge_workers.managed.compiler import compile_set
from selvedge_workers.managed.sources import core_rule_set

SETUP = """
SecComponentSignature "Sample/1.2"
SecDefaultAction "phase:2,log,pass"
SecAction "id:1,phase:1,nolog,pass,setvar:tx.critical_anomaly_score=5,setvar:'tx.allowed_methods=GET POST'"
SecRule &TX:notice_anomaly_score "@eq 0" "id:2,phase:1,nolog,pass,setvar:tx.notice_anomaly_score=2"
"""
JUDGE = 'SecRule TX:ANOMALY_SCORE "@ge %{tx.inbound_anomaly_score_threshold}" "id:949110,phase:2,deny"\n'
SCORES = "setvar:'tx.anomaly_score_pl1=+%{tx.critical_anomaly_score}'"


def scoring(number, operator="@contains evil", variables="ARGS", more="phase:2"):
    return f'SecRule {variables} "{operator}" \\\n    "id:{number},block,{more},msg:\'Rule {number}\',{SCORES}"\n'


def write_release(folder, rules, **other_files):
    files = {"crs-setup.conf": SETUP, "rules/10-rules.conf": rules, "rules/90-judge.conf": JUDGE, **other_files}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def compile_release(folder, rules, **other_files):
    return compile_set(OWASP, core_rule_set(write_release(folder, rules, **other_files)))
