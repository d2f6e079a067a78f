"""`make fuzz` runs every parser under libFuzzer: the edge's as they are, and those in Python through Atheris."""

import argparse
import logging
import os
import sys
from pathlib import Path

import atheris
import django

BUILD = Path(__file__).parents[2] / "build"
FINDINGS = BUILD / "fuzz"
SLOWEST_INPUT_SECONDS = 20


def load_parsers():
    logging.disable()
    with atheris.instrument_imports(include=["selvedge", "selvedge_workers", "selvedge_deploy"]):
        django.setup()
        from tests.fuzz.parsers import PARSERS
    return PARSERS


def run_in_python(parser, corpus, flags):
    for number, seed in enumerate(parser.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup([sys.argv[0], *flags], parser.try_on)
    atheris.Fuzz()


def start(name, target, options):
    """In a process of its own, since libFuzzer never returns."""
    corpus = FINDINGS / name
    corpus.mkdir(parents=True, exist_ok=True)
    flags = [f"-seed={options.seed}", f"-max_total_time={options.seconds}", f"-timeout={SLOWEST_INPUT_SECONDS}"]
    flags += [f"-artifact_prefix={corpus}.", "-print_final_stats=1", str(corpus)]
    if pid := os.fork():
        return pid
    with corpus.with_suffix(".log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    if isinstance(target, Path):
        os.execv(target, [target, *flags])
    return run_in_python(target, corpus, flags)


def collect(running):
    """Waits for one, and returns its name if it found something."""
    pid, status = os.wait()
    name = running.pop(pid)
    log = FINDINGS / f"{name}.log"
    runs = log.read_text(errors="replace").partition("number_of_executed_units:")[2].split()
    print(f"{name}: FAILED, see {log}" if status or not runs else f"{name}: {int(runs[0]):,} inputs", flush=True)
    return [name] if status or not runs else []


def main():
    arguments = argparse.ArgumentParser(prog="make fuzz", description=__doc__)
    arguments.add_argument("names", nargs="*", help="of the targets to run (default: all)")
    arguments.add_argument("--seconds", type=int, default=20, help="for each target")
    arguments.add_argument("--seed", type=int, default=1)
    arguments.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = arguments.parse_args()

    programs = (path for path in sorted((BUILD / "edge-checked").glob("fuzz-*")) if path.is_file())
    targets = {path.name.removeprefix("fuzz-"): path for path in programs}
    if not options.names or set(options.names) - set(targets):
        targets |= load_parsers()
    if unknown := set(options.names) - set(targets):
        sys.exit(f"There is no target called {min(unknown)}. Choose from: {', '.join(targets)}")

    running, failed = {}, []
    for name in options.names or targets:
        if len(running) >= options.jobs:
            failed += collect(running)
        running[start(name, targets[name], options)] = name
    while running:
        failed += collect(running)
    if failed:
        sys.exit(f"Found something in: {', '.join(failed)}")


if __name__ == "__main__":
    main()
