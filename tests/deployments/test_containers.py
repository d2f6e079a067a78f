"""The Dockerfiles, Compose and Kubernetes: checked by their own tools, and their commands run without an engine."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml

from selvedge.bundled import CHECKOUT
from selvedge_deploy.postgres import find_postgres_program
from selvedge_workers.celery import QUEUES
from tests.deployments import needs
from tests.deployments.containers import Container, Image, build
from tests.support.conformance import thorough
from tests.support.namespaces import Namespace
from tests.support.stack import Edge, descendants, is_alive
from tests.support.waiting import wait_for
from tests.support.web import serving

DOCKER, KUBERNETES = CHECKOUT / "deploy/docker", CHECKOUT / "deploy/kubernetes"
VALIDATORS = CHECKOUT / "build/validators"
PUBLIC_ADDRESS = "198.51.100.7"
PASSWORD = "a password for this test"
POSTGRES = """
    echo "$POSTGRES_PASSWORD" >/tmp/password
    initdb --username="$POSTGRES_USER" --pwfile=/tmp/password --auth=scram-sha-256 $POSTGRES_INITDB_ARGS
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
    exec "$@"
"""


def tool(name, *arguments):
    (program,) = VALIDATORS.glob(f"*/bin/{name}")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, env={"PATH": os.defpath}, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "manifest", [CHECKOUT / "docker-compose.yml", KUBERNETES / "workers.yaml"], ids=os.path.basename
)
def test_every_queue_has_a_worker(manifest):
    served = {queue for each in re.findall(r'-Q,? "?([a-z,]+)', manifest.read_text()) for queue in each.split(",")}
    assert served >= {*QUEUES, "publish", "push"}


@thorough
def test_the_dockerfiles_pass_hadolint():
    tool("hadolint", "--config", DOCKER / "hadolint.yaml", *DOCKER.glob("*.Dockerfile"))


@thorough
def test_the_manifests_fit_the_schemas_of_kubernetes(tmp_path):
    (tmp_path / "all.yaml").write_text(built := tool("kustomize", "build", KUBERNETES))
    verdicts = tool("kubernetes-validate", "--strict", tmp_path / "all.yaml")
    assert verdicts.count(" passed ") == len(list(yaml.safe_load_all(built)))


@pytest.fixture(scope="module")
def images():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield lambda dockerfile: build(CHECKOUT / dockerfile, Path(folder))


class Host:
    """One network for all containers, with only loopback, at which each service's name points."""

    def __init__(self, folder, undo):
        self.folder, self._undo, self._running = folder, undo, {}
        (folder / "hosts").write_text("127.0.0.1 localhost postgres redis edge\n")
        (folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")

    def container(self, image, environment=(), mounts=(), **limits):
        names = {f"/etc/{name}": self.folder / name for name in ("hosts", "resolv.conf")}
        return Container(image, self.folder, dict(environment), names | dict(mounts), **limits)

    def volume(self, name, image, target):
        """A new one has the owner and mode of what it covers."""
        folder, covered = self.folder / f"volume-{name}", image.path(target) if image.layer else None
        if not folder.exists():
            folder.mkdir()
            folder.chmod(0o777)
            if covered and covered.exists():
                shutil.copystat(covered, folder)
                os.chown(folder, covered.stat().st_uid, covered.stat().st_gid)
        return folder

    def start(self, name, container, command):
        with (self.folder / f"{name}.log").open("w") as log:
            process = container.start(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._undo.callback(_kill, process)
        self._running[name] = process

    def start_postgres(self, environment, command=("postgres",)):
        """As its image does."""
        programs = f"{find_postgres_program('initdb').parent}:{os.defpath}"
        image = Image(environment={"PATH": programs, "PGDATA": "/tmp/data"}, user="postgres:postgres")
        empty = {"/tmp": self.volume("postgres", image, "/tmp")}
        self.start("postgres", self.container(image, environment, empty), ["sh", "-ec", POSTGRES, "start", *command])
        login = {"user": environment["POSTGRES_USER"], "password": environment["POSTGRES_PASSWORD"]}

        def answers():
            with suppress(psycopg.OperationalError), psycopg.connect(host="127.0.0.1", **login):
                return True

        self.wait_for(answers, "PostgreSQL")

    def wait_for(self, condition, what):
        def holds():
            for name, process in self._running.items():
                assert process.poll() is None, f"{name} ended: {self.log(name)}"
            return condition()

        return wait_for(holds, what, seconds=180, pause=0.2)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()


def _kill(process):
    family = descendants(process.pid)
    process.kill()
    process.wait()
    # A change of user has made them deaf to their parent's death.
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, 9)
    wait_for(lambda: not any(map(is_alive, family)), "a container to end")


@pytest.fixture
def host():
    with ExitStack() as undo:
        folder = Path(undo.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
        network = Namespace()
        undo.callback(network.close)
        network.ip("link set lo up")
        undo.enter_context(network.entered())
        yield Host(folder, undo)


@contextmanager
def signed_in(control_plane, origin):
    control_plane.run("selvedge", "manage", "add_user", "a@example.test", "--new-organization=A", text=PASSWORD)
    with httpx.Client(base_url="http://localhost:8000/client/v4", trust_env=False, timeout=90) as browser:
        cookies = {}

        def call(method, path, **body):
            # By hand, since the cookies may be for HTTPS alone.
            headers = {"Cookie": "; ".join(map("=".join, cookies.items())), "X-CSRFToken": cookies.get("csrftoken", "")}
            headers |= {"Prefer": "wait=60", "Origin": origin}
            response = browser.request(method, path, json=body or None, headers=headers)
            assert response.is_success, response.text
            cookies.update(response.cookies)
            return response.json()["result"]

        call("GET", "/session")
        call("POST", "/session", email="a@example.test", password=PASSWORD)
        yield call


def does_the_main_job(host, control_plane):
    """With production's settings: a proxied name is answered, certified, guarded by a rule and passed to its origin."""
    assert '<div id="root">' in httpx.get("http://localhost:8000", trust_env=False).text
    edge = Edge({"name": "edge-1", "dns": ":53", "http": ":80", "https": ":443"}, ca=None)
    with (
        signed_in(control_plane, control_plane.environment["SELVEDGE_URL"]) as call,
        serving(lambda _: (200, {}, b"from the origin")) as port,
    ):
        account = call("GET", "/accounts")[0]["id"]
        zone = call("POST", "/zones", name="shop.example.com", account={"id": account})["id"]
        control_plane.run("selvedge", "manage", "activate_zone", zone)
        control_plane.run("selvedge", "manage", "allow_origins", account, "127.0.0.1/32")
        record = {"name": "www", "type": "A", "content": "127.0.0.1", "proxied": True}
        call("POST", f"/zones/{zone}/dns_records", **record, settings={"origin_port": port})
        rule = {"expression": 'http.request.uri.path eq "/private"', "action": "block"}
        call("PUT", f"/zones/{zone}/rulesets/phases/http_request_firewall_custom/entrypoint", rules=[rule])

        name = "www.shop.example.com"
        host.wait_for(lambda: edge.values(name) == {PUBLIC_ADDRESS}, "the name")
        host.wait_for(lambda: edge.fetch(name, "/private")[0] == 403, "the rule")
        assert edge.fetch(name) == (200, b"from the origin")
        packs = f"/zones/{zone}/ssl/certificate_packs"
        host.wait_for(lambda: [pack["status"] for pack in call("GET", packs)] == ["active"], "the certificate")


@thorough
@needs.root
@pytest.mark.timeout(1800)
def test_compose_does_the_main_job(images, request, tmp_path):
    shutil.copy(CHECKOUT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text(
        f"POSTGRES_PASSWORD={secrets.token_hex(24)}\nSELVEDGE_SECRET_KEY={secrets.token_hex(32)}\n"
        f"SELVEDGE_PLATFORM_ZONE=edge.example.com\nEDGE_ADDRESS={PUBLIC_ADDRESS}\n"
        "SELVEDGE_ACME_DIRECTORY=local\nSELVEDGE_API_RATE_LIMIT=5000\n"
    )
    text = tool("docker-compose", "--project-directory", tmp_path, "config", "--format=json")
    services = json.loads(text.replace("$$", "$"))["services"]
    built = {name: images(each["build"]["dockerfile"]) for name, each in services.items() if "build" in each}
    host = request.getfixturevalue("host")  # only now, since building needs the network
    started = {}

    def bring_up(name):
        if name in started:
            return
        service, image = services[name], built.get(name, Image())
        for other in service.get("depends_on", ()):
            bring_up(other)
        mounts = {}
        if name in built:
            mounts = {each["target"]: host.volume(each["source"], image, each["target"]) for each in service["volumes"]}
        capabilities = service.get("cap_add", []) if service.get("cap_drop") == ["ALL"] else None
        container = host.container(image, service.get("environment", {}), mounts, capabilities=capabilities)
        started[name], command = container, [*image.entrypoint, *(service.get("command") or image.command)]
        if name == "postgres":
            host.start_postgres(service["environment"], command)
        elif service["restart"] == "no":
            container.run(*command)
            container.run(*command)  # as at the next `up`
        else:
            host.start(name, container, command)

    for name in services:
        bring_up(name)
    for name, service in services.items():
        if check := service.get("healthcheck"):
            host.wait_for(lambda: started[name].attempt(*check["test"][1:])[0] == 0, f"{name}'s health")  # noqa: B023
    assert started["api"].environment["SELVEDGE_API_RATE_LIMIT"] == "5000"
    assert not [name for name in started["edge"].environment if name.startswith("SELVEDGE_")]
    does_the_main_job(host, started["api"])
    assert json.loads(host.log("edge").splitlines()[0])
    started["api"].run("sh", "-ec", "selvedge backup - >/tmp/backup; test -s /tmp/backup")


@thorough
@needs.root
@pytest.mark.timeout(1800)
def test_the_pods_of_kubernetes_do_the_main_job(images, request):
    resources = list(yaml.safe_load_all(tool("kustomize", "build", KUBERNETES)))
    image, edge_image = (images(DOCKER / f"{name}.Dockerfile") for name in ("control-plane", "edge"))
    host = request.getfixturevalue("host")
    sources = {each["metadata"]["name"]: each["data"] for each in resources if each["kind"] == "ConfigMap"}
    sources["secrets"] = {
        "SELVEDGE_DATABASE_URL": "postgresql://selvedge:secret@postgres/selvedge",
        "SELVEDGE_REDIS_URL": "redis://redis",
        "SELVEDGE_SECRET_KEY": secrets.token_hex(32),
        "SELVEDGE_ACME_DIRECTORY": "local",
    }
    login = {"POSTGRES_USER": "selvedge", "POSTGRES_PASSWORD": "secret", "POSTGRES_INITDB_ARGS": "--encoding=UTF8"}
    host.start_postgres(login)
    host.start("redis", host.container(Image()), ["redis-server", "--save", ""])
    pods = {each["metadata"]["name"]: each["spec"] for each in resources if each["kind"] in ("Job", "Deployment")}

    def container_of(pod, kind="containers"):
        (spec,) = pods[pod]["template"]["spec"][kind]
        names = (reference["name"] for each in spec["envFrom"] for reference in each.values())
        environment = {key: value for name in names for key, value in sources[name].items()}
        paths = [each["mountPath"] for each in spec.get("volumeMounts", ())]
        mounts = {path: host.volume(secrets.token_hex(4), Image(), path) for path in paths}
        assert spec["securityContext"]["capabilities"] == {"drop": ["ALL"]}
        limits = {"capabilities": [], "is_read_only": spec["securityContext"]["readOnlyRootFilesystem"]}
        command = [*spec.get("command", image.command), *spec.get("args", ())]
        return host.container(image, environment, mounts, **limits), command

    waiter, waiting = container_of("api", "initContainers")
    assert waiter.attempt("selvedge", "manage", "migrate", "--check")[0] == 1
    job, migrating = container_of("migrate")
    job.run(*migrating)
    waiter.run(*waiting)
    del pods["migrate"]
    for name in pods:
        for number in range(pods[name]["replicas"] if name == "push" else 1):
            host.start(f"{name}-{number}", *container_of(name))

    probe = pods["api"]["template"]["spec"]["containers"][0]["readinessProbe"]["httpGet"]
    headers = {each["name"]: each["value"] for each in probe["httpHeaders"]}

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.2:8000{probe['path']}", headers=headers, trust_env=False).is_success

    host.wait_for(is_ready, "the API")
    api, _ = container_of("api")
    assert "no issues" in api.run("selvedge", "manage", "check", "--deploy", "--fail-level=WARNING")
    api.run("selvedge", "manage", "add_edge", "edge-1", "--control=edge:8020", f"--public={PUBLIC_ADDRESS}")
    api.run("selvedge", "manage", "certify_edge", "edge-1", "--out=/tmp/edge")
    flags = "--name=edge-1 --store=/store --dns=0.0.0.0:53 --http=0.0.0.0:80 --https=0.0.0.0:443 --control=0.0.0.0:8020"
    flags += " --ca=/fleet/ca.pem --cert=/fleet/edge-1.pem --key=/fleet/edge-1.key --cores=1"
    edge = host.container(edge_image, mounts={"/fleet": api.mounts["/tmp"] / "edge"})
    host.start("edge", edge, [*edge_image.entrypoint, *flags.split()])
    host.wait_for(lambda: _listens(80), "the edge")
    does_the_main_job(host, api)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
