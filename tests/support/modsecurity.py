"""nginx with ModSecurity on loopback, running the files that the workers compile."""

import os
import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from selvedge_deploy.processes import Child
from selvedge_workers.managed.sources import core_rule_set
from tests.edge.harness import LOOPBACK, accepts, free_port

CRS_DIR = Path(os.environ.get("SELVEDGE_CRS_DIR") or "/usr/share/modsecurity-crs")

NGINX = """
load_module /usr/lib/nginx/modules/ngx_http_modsecurity_module.so;
daemon off;
master_process off;
pid nginx.pid;
error_log matches.log {log_level};
events {{ worker_connections 1024; }}
http {{
  access_log off;
  keepalive_requests 1000000000;
  client_body_buffer_size 256k;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  {upstream}
  server {{
    listen {address}:{port};
    modsecurity on;
    modsecurity_rules_file {folder}/rules.conf;
    location / {{ {location} }}
  }}
}}
"""
# Like the edge, it parses any type that ends in json or xml, and leaves responses alone.
ENGINE = r"""
SecRuleEngine On
SecStatusEngine Off
SecAuditEngine Off
SecRequestBodyAccess On
SecResponseBodyAccess Off
SecRule REQUEST_HEADERS:Content-Type "@rx ^[^;]*xml\s*(?:;|$)" \
    "id:1,phase:1,pass,nolog,t:lowercase,ctl:requestBodyProcessor=XML"
SecRule REQUEST_HEADERS:Content-Type "@rx ^[^;]*json\s*(?:;|$)" \
    "id:2,phase:1,pass,nolog,t:lowercase,ctl:requestBodyProcessor=JSON"
SecAction "id:3,phase:1,pass,nolog,setvar:tx.paranoia_level={level},setvar:tx.blocking_paranoia_level={level}"
"""


@dataclass
class ModSecurity:
    pid: int
    port: int
    log: object

    def newly_logged(self):
        """Since the last call: the numbers of the rules that matched, and the score if it reached the threshold."""
        text = self.log.read()
        score = re.search(rb'\[msg "Inbound Anomaly Score Exceeded \(Total Score: (\d+)', text)
        return set(map(int, re.findall(rb'\[line "\d+"\] \[id "(\d+)"\]', text))), int(score[1]) if score else 0


@contextmanager
def modsecurity(folder, location, upstream="", *, level=1, prefix=(), logs_matches=False):
    """`location` must proxy: nginx answers a `return` before ModSecurity has seen the body."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "nginx is not installed"
    folder.mkdir()
    port = free_port()
    includes = "".join(f"Include {path}\n" for path in _request_files())
    (folder / "rules.conf").write_text(ENGINE.format(level=level) + includes)
    parts = {"upstream": upstream, "location": location, "log_level": "info" if logs_matches else "crit"}
    (folder / "nginx.conf").write_text(NGINX.format(address=LOOPBACK, port=port, folder=folder, **parts))
    process = Child("nginx", [*prefix, program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "nginx.log")
    process.start()
    try:
        process.wait_until(partial(accepts, port))
        with (folder / "matches.log").open("rb") as log:
            yield ModSecurity(process.pid, port, log)
    finally:
        process.stop()


def _request_files():
    """One by one, since Debian's index uses IncludeOptional, which only Apache has."""
    return [path for path in core_rule_set(CRS_DIR).files if not re.match("RESPONSE-9[58]", path.name)]
