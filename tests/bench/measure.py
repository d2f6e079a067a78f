"""What the benchmarks share. Machines are noisy, so only figures taken by turns in one run may be compared."""

import ctypes
import os
import statistics
import time
from contextlib import suppress
from pathlib import Path

from tests.support.stack import descendants

_libc = ctypes.CDLL(None)


def cpu_seconds(pid):
    """User and system time so far, of a process and its living descendants, with all their threads."""
    total = 0.0
    for member in [pid, *descendants(pid)]:
        clock = ctypes.c_int()
        if _libc.clock_getcpuclockid(member, ctypes.byref(clock)) == 0:
            with suppress(OSError):
                total += time.clock_gettime(clock.value)
    return total


def idle_shares(stack, *names, seconds=10):
    """As text: the share of a core that each of these processes of a stack takes while it is left alone."""
    before = {name: cpu_seconds(stack.pids[name]) for name in names}
    time.sleep(seconds)
    return ", ".join(f"{name} {(cpu_seconds(stack.pids[name]) - before[name]) / seconds:.1%}" for name in names)


def busy_seconds():
    """For each CPU, a clock that runs unless it idles. So it counts interrupts and the kernel's threads too."""
    lines = [line.split() for line in Path("/proc/stat").read_text().splitlines()[1:] if line.startswith("cpu")]
    now, ticks = time.monotonic(), os.sysconf("SC_CLK_TCK")
    # The kernel times idling exactly, but only samples the other columns.
    return {int(name[3:]): now - (int(idle) + int(waiting)) / ticks for name, _, _, _, idle, waiting, *_ in lines}


def memory_megabytes(pid):
    """Resident memory of a process and its descendants, mapped files included, with shared pages counted once (PSS)."""
    kilobytes = 0
    for member in [pid, *descendants(pid)]:
        with suppress(FileNotFoundError, ProcessLookupError):
            kilobytes += _resident_kilobytes(member)
    return kilobytes * 1024 / 1e6


def _resident_kilobytes(pid):
    try:
        text, label = Path(f"/proc/{pid}/smaps_rollup").read_text(), "Pss:"
    except PermissionError:  # A process that holds keys shows its map only to root. This figure is never lower.
        text, label = Path(f"/proc/{pid}/status").read_text(), "VmRSS:"
    return sum(int(line.split()[1]) for line in text.splitlines() if line.startswith(label))


def microseconds_each(pid, work):
    """CPU time that `pid` and its descendants spend on each operation. `work()` returns how many it did."""
    before = cpu_seconds(pid)
    count = work()
    return (cpu_seconds(pid) - before) / count * 1e6


def figures_by_turns(contenders, rounds):
    """Call each of `contenders` once to warm up and then once a round, and return its figures by name."""
    names = list(contenders)
    figures = {name: [] for name in names}
    for turn in range(rounds + 1):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            figures[name].append(contenders[name]())
    return {name: values[1:] for name, values in figures.items()}


def by_turns(contenders, rounds=5):
    return {name: statistics.median(values) for name, values in figures_by_turns(contenders, rounds).items()}


def ratio_quartiles(figures, baseline):
    """Of the ratios within each round. The machine's speed drifts more between rounds than a small difference."""
    return statistics.quantiles([figure / base for figure, base in zip(figures, baseline, strict=True)])


def on_server_cpu():
    """A command prefix. Every server gets the same CPU, and where there are two the load gets another."""
    return ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


def on_load_cpu():
    return ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]


def print_ratio(work, costs, product="Selvedge", unit="µs"):
    """Print the costs, and return the product's over that of its best peer."""
    ratio = costs[product] / min(cost for name, cost in costs.items() if name != product)
    listed = ", ".join(f"{name} {cost:.2f} {unit}" for name, cost in costs.items())
    print(f"{work}: {listed}; ratio to the best peer {ratio:.2f}", flush=True)
    return ratio
