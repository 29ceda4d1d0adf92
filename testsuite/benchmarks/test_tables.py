"""The benchmarks' tables, from made-up samples."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from samples import Samples
from tables import PARTS

SOURCE = Path(__file__).resolve().parents[2]


def rounds(build: str, workload: str, **sides: list[float]) -> list[str]:
    return [f"{build} {side} {workload} {figure} ok" for side in sides for figure in sides[side]]


def report(part: str, lines: list[str]) -> list[str]:
    return "\n".join(PARTS[part](Samples(["# host device", *lines]))).splitlines()


def run_report(part: str, lines: list[str], *options: str) -> subprocess.CompletedProcess[str]:
    """With none of the installed packages."""
    command = [sys.executable, "-B", "-S", str(SOURCE / "benchmarks/report"), part, "-", *options]
    with tempfile.TemporaryDirectory() as directory:
        return subprocess.run(
            command, input="\n".join(lines), capture_output=True, text=True, cwd=directory
        )


class Tables(unittest.TestCase):
    def test_calls_have_a_column_for_each_side_of_each_build(self) -> None:
        lines = rounds("GCC_OpenACC", "scratch", stock=[5], ferry=[0])
        lines += rounds("Clang", "scratch", stock=[4], ferry=[0])
        lines += rounds("GCC_OpenACC", "descriptors", stock=[77.6], ferry=[2])
        self.assertEqual(
            report("calls", lines)[1:],
            [
                "| Workload | GCC OpenACC, stock | GCC OpenACC, Ferry "
                "| Clang, stock | Clang, Ferry |",
                "|---|--:|--:|--:|--:|",
                "| `scratch` | 5.0 | 0.0 | 4.0 | 0.0 |",
                "| `descriptors` | 77.6 | 2.0 | | |",
            ],
        )

    def test_times_are_medians_and_their_mean_leaves_out_the_start_up(self) -> None:
        lines = rounds("Clang", "launch", stock=[8, 10, 13], ferry=[5, 5, 6])
        lines += rounds("Clang", "halo", stock=[8], ferry=[1])
        lines += rounds("Clang", "start_up", stock=[100], ferry=[1])
        printed = report("host", lines)
        self.assertEqual(printed[0], "Clang on the host device")
        self.assertEqual(printed[3], "| `launch` | 10.00 | 5.00 | 2.00 | 50% | 20% |")
        self.assertEqual(printed[-1], "Geometric mean over 2 workloads: 4.00")

    def test_cuda_is_a_column_and_a_side_that_has_not_run_is_blank(self) -> None:
        lines = rounds("any", "launch", cuda=[4]) + rounds("Clang", "launch", ferry=[5])
        lines += rounds("Clang", "start_up", ferry=[9])
        self.assertEqual(
            report("gpu", lines)[3:],
            [
                "| `launch` | | 5.00 | | | 0% | 4.00 | 1.25 |",
                "| `start_up` | | 9.00 | | | 0% | | |",
            ],
        )

    def test_wrong_results_and_cut_lines_are_no_samples(self) -> None:
        lines = ["Clang ferry halo 2 ok", "Clang ferry halo 1 WRONG", "Clang ferry halo 1"]
        self.assertEqual(Samples(lines).figures("Clang", "ferry", "halo"), [2])

    def test_eviction_takes_the_least_and_tasks_the_median(self) -> None:
        lines = rounds("A_b", "c_d", stock=[4, 8, 9], ferry=[3, 1, 4])
        self.assertEqual(report("eviction", lines)[-1], "| A b | c d | 4.000 | 1.000 | 0.25 |")
        self.assertEqual(report("tasks", lines)[-1], "| A b | c d | 8.000 | 3.000 | 0.38 |")

    def test_the_checker_has_a_ratio_of_time_and_one_of_memory(self) -> None:
        lines = rounds("Clang", "solver", stock=[10], ferry=[64])
        lines += rounds("Clang", "solver_MiB", stock=[70], ferry=[182])
        self.assertEqual(report("check", lines)[-1], "| Clang | 10 | 64 | 6.4 | 70 | 182 | 2.6 |")

    def test_races_has_the_ratio_of_times_and_the_difference_of_memory(self) -> None:
        lines = ["Clang stock triad_16 20 ok", "Clang stock triad_16_memory 2.5 ok"]
        lines += ["Clang ferry triad_16 50 ok", "Clang ferry triad_16_memory 4.75 ok"]
        self.assertEqual(report("races", lines)[-1], "| Clang | `triad` | 50 | 2.5 | 2.2 |")

    def test_the_docs_have_the_headings_that_are_printed(self) -> None:
        page = (SOURCE / "docs/performance.md").read_text(encoding="utf-8").splitlines()
        builds = ("GCC_OpenACC", "GCC_OpenMP", "Clang")
        lines = [line for build in builds for line in rounds(build, "solver", stock=[1], ferry=[1])]
        for part in ("calls", "host", "profile", "check", "eviction", "tasks", "scale"):
            with self.subTest(part):
                heading = next(line for line in report(part, lines) if line.startswith("|"))
                self.assertTrue(heading in page, heading)


class Command(unittest.TestCase):
    def test_scale_fails_beyond_fifteen_times_the_least_time(self) -> None:
        lines = rounds("Tiles", "2000", small=[10, 30], large=[900, 150])
        passed = run_report("scale", lines)
        self.assertEqual((passed.returncode, passed.stderr), (0, ""))
        self.assertIn("| Tiles | 2000 | 10 | 150 | 15.0 |", passed.stdout)

        failed = run_report("scale", lines + rounds("Many_ranks", "100", small=[10], large=[151]))
        self.assertEqual(failed.returncode, 1)
        self.assertEqual(
            failed.stderr, "benchmarks: failed: Many ranks took more than 15 times as long\n"
        )

    def test_without_matplotlib_the_table_comes_and_the_chart_fails(self) -> None:
        result = run_report("host", rounds("Clang", "halo", stock=[2], ferry=[1]), "--chart=a.svg")
        self.assertEqual(result.returncode, 1)
        self.assertIn("| `halo` | 2.00 | 1.00 | 2.00 |", result.stdout)
        self.assertIn("the chart needs matplotlib", result.stderr)
