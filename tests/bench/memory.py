"""Run the main suite's jobs under a memory limit, and check that their output stays the same.

For each job it gives the resident memory as a multiple of the limit, the time as a multiple of that
with the default limit, the lead over DuckDB under the same limit, and how much longer the job takes
with the default limit than on a tenth of the input. It fails if a goal is missed.
"""

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from run import HERE, PEER, Command, Run, input_folder, measure

SUITE = HERE / "suites" / "main"
JOBS: Command = [HERE / "job.lua", SUITE / "jobs.lua"]
MOST_MEMORY, MOST_SLOWDOWN, LEAST_LEAD, MOST_GROWTH = 1.25, 2, 2, 13


def repeat(command: Command, out: Path, runs: int) -> Run:
    """The least time, as a first run may wait for a virtual machine's host to give it pages."""
    timings = [measure(command, out) for _ in range(runs)]
    return min(timings)._replace(megabytes=max(run.megabytes for run in timings))


def time_duckdb(job: str, data: Path, out: Path, runs: int) -> Run | None:
    try:
        return repeat([*PEER, "duckdb", SUITE.name, job, data], out, runs)
    except SystemExit as failure:
        if "memory" not in str(failure).lower():  # the end of its message advises on that
            raise
        return None


def run_job(job: str, scratch: Path, options: argparse.Namespace) -> bool:
    """Prints a row of the table, and says whether it meets the goals."""
    small, large = (
        input_folder(SUITE, options.cache, scale, options.seed)
        for scale in (options.scale / 10, options.scale)
    )
    out = scratch / ("out.jsonl" if job.endswith("jsonl") else "out.csv")
    expected = out.with_stem("expected")
    tenth = repeat([options.limpa, *JOBS, job, small], out, options.runs)
    free = repeat([options.limpa, *JOBS, job, large], expected, options.runs)
    capped: Command = [options.limpa, "--memory", f"{options.limit}MB", *JOBS, job, large]
    ours = repeat(capped, out, options.runs)
    if not filecmp.cmp(expected, out, shallow=False):
        sys.exit(f"{job} gives another result under the limit")
    expected.unlink()
    theirs = time_duckdb(job, large, out, options.runs)
    memory, slowdown = ours.megabytes / options.limit, ours.seconds / free.seconds
    lead, growth = theirs and theirs.seconds / ours.seconds, free.seconds / tenth.seconds
    versus = f"{lead:.1f}x" if lead else "does not finish"
    print(
        f"| {job} | {ours} | {memory:.2f} | {slowdown:.2f} | {versus} | {growth:.1f} |", flush=True
    )
    within = memory <= MOST_MEMORY and slowdown <= MOST_SLOWDOWN and growth <= MOST_GROWTH
    return within and (lead is None or lead >= LEAST_LEAD)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench memory", description=__doc__)
    parser.add_argument("jobs", nargs="*", help="all by default")
    parser.add_argument("--limit", type=int, default=256, help="in MB")
    parser.add_argument("--scale", type=float, default=10, help="10 is 2.3 to 3.3 GB a job")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--limpa", required=True, help="the executable")
    parser.add_argument("--cache", type=Path, required=True, help="where the input is kept")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    jobs = options.jobs or subprocess.check_output([options.limpa, *JOBS], text=True).split()
    os.environ["DUCKDB_MEMORY_LIMIT"] = f"{options.limit}MiB"
    print("| job | under the limit | memory | slowdown | lead over DuckDB | ten times the input |")
    print("|---|---|---|---|---|---|")
    missed = []
    for job in sorted(jobs):
        with tempfile.TemporaryDirectory() as scratch:
            if not run_job(job, Path(scratch), options):
                missed.append(job)
    print(f"short of a goal: {', '.join(missed) or 'none'}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
