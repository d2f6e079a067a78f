"""Enough of a container engine to run our Dockerfiles' and manifests' own commands. Needs root.

Every base image is stood in for by this machine's files, under an overlay.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from selvedge.bundled import CHECKOUT
from tests.support.stack import outside_environment

PATH = f"{CHECKOUT}/build/node/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ENTER = """
    mount -t overlay overlay -o "lowerdir=$LOWER,upperdir=$LAYER/files,workdir=$LAYER/work" "$LAYER/root"
    cd "$LAYER/root"
    mount -t proc proc proc
    mount --rbind /dev dev
    for pair in $MOUNTS; do
        [ -e ".${pair#*:}" ] || mkdir -p ".${pair#*:}"
        mount --bind "${pair%:*}" ".${pair#*:}"
    done
    [ -z "$READ_ONLY" ] || mount -o remount,bind,ro .
    exec unshare --root=. --wd="$WORKDIR" "$@"
"""


@dataclass
class Image:
    layer: Path | None = None
    environment: dict[str, str] = field(default_factory=lambda: {"PATH": PATH})
    workdir: str = "/"
    user: str = "0:0"
    entrypoint: list[str] = field(default_factory=list)
    command: list[str] = field(default_factory=list)

    def path(self, path):
        """Of a file that the Dockerfile made."""
        return self.layer / "files" / str(Path(self.workdir, path)).lstrip("/")


@dataclass
class Container:
    image: Image
    folder: Path
    environment: dict[str, str] = field(default_factory=dict)
    mounts: dict[str, Path] = field(default_factory=dict)
    # None leaves root all that it has.
    capabilities: list[str] | None = None
    is_read_only: bool = False

    def start(self, command, **streams):
        """Each command gets a fresh copy of the image, and is the first process of its PID namespace."""
        layer = _new_layer(Path(tempfile.mkdtemp(dir=self.folder)))
        user, _, group = self.image.user.partition(":")
        limits = ["setpriv", "--no-new-privs", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        if self.capabilities is not None:
            limits.append(",".join(["--bounding-set=-all", *(f"+{name.lower()}" for name in self.capabilities)]))
        return _enter(
            layer,
            [*limits, *_with(self.image.environment | self.environment), *command],
            LOWER=f"{self.image.layer / 'files'}:/" if self.image.layer else "/",
            WORKDIR=self.image.workdir,
            MOUNTS=" ".join(f"{source}:{target}" for target, source in self.mounts.items()),
            READ_ONLY="yes" if self.is_read_only else "",
            **streams,
        )

    def attempt(self, *command, text=""):
        process = self.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output, _ = process.communicate(text)
        return process.returncode, output

    def run(self, *command, text=""):
        status, output = self.attempt(*command, text=text)
        assert status == 0, f"{command}: {output}"
        return output


def build(dockerfile, folder):
    """The last stage. As in Docker, stages that read alike are built once. `folder` cannot be on the root's disk."""
    stages = {}
    for name, instructions in _stages(dockerfile):
        layer = folder / hashlib.sha256(repr(instructions).encode()).hexdigest()[:12]
        is_built = (layer / "built").exists()
        stages[name] = image = Image(_new_layer(layer))
        for verb, text in instructions:
            if verb not in ("COPY", "RUN"):
                _describe(image, verb, text)
            elif not is_built:
                _copy(image, text.split(), stages) if verb == "COPY" else _run(image, text)
        (layer / "built").touch()
    return image


def _stages(dockerfile):
    lines = [line for line in dockerfile.read_text().splitlines() if line and not line.startswith("#")]
    stages = []
    for line in "\n".join(lines).replace("\\\n", "").splitlines():
        verb, text = line.split(" ", 1)
        if verb == "FROM":
            stages.append((text.partition(" AS ")[2], []))
        stages[-1][1].append((verb, text))
    return stages


def _describe(image, verb, text):
    match verb:
        case "WORKDIR":
            image.workdir = text
            image.path(".").mkdir(parents=True, exist_ok=True)
        case "ENV":
            pairs = shlex.split(Template(text).substitute(image.environment))
            image.environment |= dict(pair.split("=", 1) for pair in pairs)
        case "USER":
            image.user = text
        case "ENTRYPOINT":
            image.entrypoint = json.loads(text)
        case "CMD":
            image.command = json.loads(text)
        case _:
            assert verb in ("FROM", "EXPOSE"), f"{verb} is not understood"


def _copy(image, words, stages):
    stage = stages[words.pop(0).removeprefix("--from=")] if words[0].startswith("--from=") else None
    *sources, target = words
    assert target.endswith("/")
    image.path(target).mkdir(parents=True, exist_ok=True)
    for source in (stage.path(each) if stage else CHECKOUT / each for each in sources):
        if source.is_dir():
            shutil.copytree(source, image.path(target), True, None if stage else _ignored, dirs_exist_ok=True)
        else:
            shutil.copy(source, image.path(target))


def _ignored(folder, names):
    patterns = (CHECKOUT / ".dockerignore").read_text().split()
    inside = Path(folder).relative_to(CHECKOUT)
    return [name for name in names if str(inside / name) in patterns or f"**/{name}" in patterns]


def _run(image, script):
    # This machine's variables may say where the package registries are.
    ours = ("SELVEDGE_", "DJANGO_", "PYTHON")
    environment = {name: value for name, value in outside_environment().items() if not name.startswith(ours)}
    command = [*_with(environment | image.environment), "sh", "-c", script]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = _enter(image.layer, command, LOWER="/", WORKDIR=image.workdir, **streams)
    output, _ = process.communicate()
    assert process.returncode == 0, f"{script}: {output[-5000:]}"


def _new_layer(folder):
    for name in ("files", "work", "root"):
        (folder / name).mkdir(mode=0o755, parents=True, exist_ok=True)
    return folder


def _with(environment):
    return ["env", "--ignore-environment", *(f"{name}={value}" for name, value in environment.items())]


def _enter(layer, command, *, stdin, stdout, stderr, **variables):
    apart = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
    environment = {"PATH": f"{os.defpath}:/usr/sbin:/sbin", "LAYER": str(layer), **variables}
    return subprocess.Popen(
        [*apart, "sh", "-ec", ENTER, "enter", *command],
        env=environment,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        text=True,
    )
