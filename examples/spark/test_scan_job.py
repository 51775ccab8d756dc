"""Runs the job on a real cluster of two executors, on the loopback interface.

$CRIBBLE names the program. Run with `python -m unittest discover examples/spark`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pyspark
from scan_job import Unit, list_units, scan_share, split

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CRIBBLE = os.path.abspath(os.environ.get("CRIBBLE", ROOT / "target/debug/cribble"))

# Stands in for the program and notes which executor runs each share. If $DYING_SHARE is set, the
# first share to start yields one record and then kills the executor that it descends from.
WRAPPER = """#!/bin/sh
case "$*" in *--list-units*) exec "{cribble}" "$@" ;; esac
executor=$$
until ps -ww -o args= -p "$executor" | grep -q CoarseGrainedExecutorBackend; do
    executor=$(ps -o ppid= -p "$executor" | tr -d ' ')
    [ "$executor" -gt 1 ] || exit 3
done
echo "$executor" >> "{scratch}/executors"
if [ -n "$DYING_SHARE" ] && mkdir "{scratch}/died" 2>/dev/null; then
    "{cribble}" "$@" | head -n 1
    kill -KILL "$executor"
    exit 3
fi
exec "{cribble}" "$@"
"""


def cribble(*args: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([CRIBBLE, *args, "--format=jsonl"], capture_output=True, check=False)


class Shares(unittest.TestCase):
    def test_units_stay_whole_and_in_order(self) -> None:
        units = [Unit(["base", "split"], 50), Unit(["mbox"], 100), Unit(["a"], 25), Unit(["b"], 25)]
        self.assertEqual(split(units, 3), [["base", "split"], ["mbox"], ["a", "b"]])
        self.assertEqual(split(units, 1), [["base", "split", "mbox", "a", "b"]])

    @unittest.skipUnless(sys.platform == "linux", "other systems refuse such names")
    def test_a_name_that_is_not_utf8_reaches_its_share(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        shutil.copy(ROOT / "fixtures/demo/apps/notes.apk", Path(folder, os.fsdecode(b"caf\xe9")))
        [unit] = list_units(CRIBBLE, [folder])
        record, _ = scan_share([CRIBBLE, "scan", "--files-from=-", "--format=jsonl"], unit.paths)
        self.assertIn('"verdict":"benign"', record)

    def test_a_scan_that_ends_without_its_summary_fails_the_task(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "stopped early"):
            list(scan_share(["echo", '{"type": "item"}'], []))


class Cluster(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.collection = self.scratch / "collection"
        for copy in range(4):
            shutil.copytree(ROOT / "fixtures/demo", self.collection / f"copy {copy}")

    def run_job(self, *settings: str) -> None:
        wrapper = self.scratch / "cribble"
        wrapper.write_text(WRAPPER.format(cribble=CRIBBLE, scratch=self.scratch))
        wrapper.chmod(0o755)
        # Workers write under SPARK_HOME, so it is a scratch folder that links to the real one.
        home = self.scratch / "spark"
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(Path(pyspark.__file__).parent / part)
        environment = {
            "SPARK_HOME": str(home),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "PYSPARK_PYTHON": sys.executable,
        }
        command: list[str | Path] = [home / "bin/spark-submit", "--master=local-cluster[2,1,1024]"]
        for setting in (
            "spark.ui.enabled=false",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=300s",
            "spark.cores.max=2",
            *settings,
        ):
            command += ["--conf", setting]
        command += [HERE / "scan_job.py", self.collection, "--cribble", wrapper]
        command += ["--output", self.scratch / "results"]
        job = subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(job.returncode, 0, job.stdout + job.stderr[-5000:])

    def assert_equal_to_a_single_run(self) -> None:
        parts = sorted((self.scratch / "results").glob("part-*"))
        merged, single = cribble("report", *parts), cribble("scan", self.collection)
        self.assertGreater(len(parts), 2)
        self.assertGreater(single.stdout.count(b'"type":"item"'), len(parts))
        self.assertEqual(merged.stdout.splitlines(), single.stdout.splitlines())
        self.assertEqual((merged.returncode, merged.stderr), (single.returncode, b""))

    def test_two_executors_give_the_records_of_a_single_run(self) -> None:
        self.run_job()
        self.assertEqual(len(set((self.scratch / "executors").read_text().split())), 2)
        self.assert_equal_to_a_single_run()

    def test_an_executor_that_dies_midway_changes_nothing(self) -> None:
        self.run_job("spark.executorEnv.DYING_SHARE=1")
        self.assertTrue((self.scratch / "died").exists())
        self.assert_equal_to_a_single_run()
