"""Time lexspace.train on a list of texts beside the command on their file. It needs Linux.

usage: python_train.py LEXSPACE CORPUS THREADS [ROUNDS]

Each run is a new process. Python's time is that of the call, and its memory is the peak beyond what it held with the list.
"""

import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lexspace


def status_mib(field: str) -> float:
    return int(re.findall(field + r":\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def in_python(corpus: str, threads: str) -> tuple[float, float]:
    with open(corpus, encoding="utf-8", newline="\n") as file:
        texts = [line.removesuffix("\n") for line in file]
    held = status_mib("VmRSS")
    start = time.perf_counter()
    space = lexspace.train(texts, threads=int(threads))
    took = time.perf_counter() - start
    space.close()
    return took, status_mib("VmHWM") - held


def by_command(program: str, corpus: str, threads: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        child = subprocess.Popen([program, "build", corpus, "-o", f"{folder}/out.space", "--threads", threads], stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, child.args)
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def main(program: str, corpus: str, threads: str, rounds: str = "5") -> None:
    runs: dict[str, list[tuple[float, float]]] = {"the command": [], "Python": []}
    for _ in range(int(rounds)):
        runs["the command"].append(by_command(program, corpus, threads))
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            runs["Python"].append(pool.apply(in_python, (corpus, threads)))
    medians = {name: [statistics.median(column) for column in zip(*rows)] for name, rows in runs.items()}
    base_seconds, base_peak = medians["the command"]
    print("median s\tpeak MiB\ttime\tmemory\tby")
    for name, (seconds, peak) in medians.items():
        print(f"{seconds:.2f}\t{peak:.0f}\t{seconds / base_seconds:.2f}×\t{peak / base_peak:.2f}×\t{name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
