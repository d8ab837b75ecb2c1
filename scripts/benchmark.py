"""Runs pgtpt and psql in turn on the same data, checks that they agree, and prints the ratios."""
import argparse
import hashlib
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

from cluster import ROLE, Cluster, server_programs


def pick(*words: str) -> str:
    return f"(ARRAY{list(words)})[1 + floor(random() * {len(words)})]"


def day(offset: int) -> str:
    return f"DATE '1992-01-01' + {offset} + (random() * 2400)::int"


# Shaped like TPC-H's lineitem: name, type, and how a value of row n is made.
COLUMNS = [
    ("l_orderkey", "BIGINT", "n / 4 * 4 + 1"),
    ("l_partkey", "INTEGER", "1 + (random() * 199999)::int"),
    ("l_suppkey", "INTEGER", "1 + (random() * 9999)::int"),
    ("l_linenumber", "INTEGER", "1 + n % 4"),
    ("l_quantity", "DECIMAL(15,2)", "1 + (random() * 49)::int"),
    ("l_extendedprice", "DECIMAL(15,2)", "(900 + random() * 104000)::numeric(15,2)"),
    ("l_discount", "DECIMAL(15,2)", "(random() * 0.1)::numeric(15,2)"),
    ("l_tax", "DECIMAL(15,2)", "(random() * 0.08)::numeric(15,2)"),
    ("l_returnflag", "CHAR(1)", pick("A", "N", "R")),
    ("l_linestatus", "CHAR(1)", pick("F", "O")),
    ("l_shipdate", "DATE", day(0)),
    ("l_commitdate", "DATE", day(30)),
    ("l_receiptdate", "DATE", day(45)),
    ("l_shipinstruct", "CHAR(25)",
     pick("NONE", "COLLECT COD", "DELIVER IN PERSON", "TAKE BACK RETURN")),
    ("l_shipmode", "CHAR(10)", pick("AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK")),
    ("l_comment", "VARCHAR(44)",
     "substr(repeat('slow parcels wait beside the quiet northern depot ', 2), "
     "1 + (random() * 49)::int, 10 + (random() * 33)::int)"),
]
TYPED = ", ".join(f"{name} {kind}" for name, kind, _ in COLUMNS)
AS_TEXT = ", ".join(f"{name} VARCHAR(50)" for name, _, _ in COLUMNS)
FIELDS = ", ".join(f":{name}" for name, _, _ in COLUMNS)
COMPUTED = (FIELDS
            .replace(":l_partkey", "CAST(:l_partkey AS INTEGER)")
            .replace(":l_tax", "CAST(:l_tax AS DECIMAL(15,2))")
            .replace(":l_shipdate", ":l_shipdate (DATE, FORMAT ''YYYY-MM-DD'')")
            .replace(":l_shipmode", "UPPER(TRIM(:l_shipmode))")
            .replace(":l_suppkey", "COALESCE(:l_suppkey, ''0'')"))


def load_script(kind: str, values: str, source: str) -> str:
    return f"""DEFINE JOB load_lineitem (
  DEFINE SCHEMA line ({AS_TEXT});
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA line
    ATTRIBUTES (FileName = '{source}', Format = 'Delimited');
  DEFINE OPERATOR loader TYPE {kind} SCHEMA * ATTRIBUTES (TargetTable = 'lineitem');
  APPLY ('INSERT INTO lineitem VALUES ({values});') TO OPERATOR (loader)
  SELECT * FROM OPERATOR (reader););"""


EXPORT_SCRIPT = f"""DEFINE JOB export_lineitem (
  DEFINE SCHEMA line ({TYPED});
  DEFINE OPERATOR puller TYPE EXPORT SCHEMA line
    ATTRIBUTES (SelectStmt = 'SELECT * FROM lineitem;');
  DEFINE OPERATOR writer TYPE DATACONNECTOR CONSUMER SCHEMA *
    ATTRIBUTES (FileName = 'exported.txt', Format = 'Delimited');
  APPLY TO OPERATOR (writer) SELECT * FROM OPERATOR (puller););"""


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    megabytes: float


@dataclass
class Case:
    name: str
    command: list[str]
    baseline: str
    reset: Callable[[], None]
    digest: Callable[[], str]


class Bench:
    def __init__(self, cluster: Cluster, programs: Path, folder: Path) -> None:
        self.cluster = cluster
        self.folder = folder
        cluster.admin(f"CREATE DATABASE bench OWNER {ROLE}")
        uri = cluster.uri("bench")
        self.tbuild = [str(programs / "tbuild"), "-L", "logs", "--connect", uri, "-f"]
        self.psql = [str(server_programs() / "psql"), "--no-psqlrc", "--quiet", uri, "--command"]

    def timed(self, command: list[str]) -> Run:
        start = time.perf_counter()
        with open(self.folder / "console.txt", "wb") as console:
            child = subprocess.Popen(command, cwd=self.folder, stdout=console)
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit((self.folder / "console.txt").read_text())
        return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime,
                   usage.ru_maxrss / 1024)

    def generate(self, name: str, rows: int) -> None:
        values = ", ".join(value for _, _, value in COLUMNS)
        self.timed([*self.psql, "SELECT setseed(0.5)", "--command",
                    f"\\copy (SELECT {values} FROM generate_series(1, {rows}) n) "
                    f"TO '{name}' (DELIMITER '|')"])

    def settle(self) -> None:
        """Leaves no dirty pages for the next run to pay for."""
        self.cluster.admin("CHECKPOINT")
        os.sync()

    def empty_table(self) -> None:
        self.cluster.psql("bench", "DROP TABLE IF EXISTS lineitem;"
                          f"CREATE TABLE lineitem ({TYPED}) WITH (autovacuum_enabled = off)")
        self.settle()

    def remove_export(self) -> None:
        (self.folder / "exported.txt").unlink(missing_ok=True)
        self.settle()

    def table_digest(self) -> str:
        return self.cluster.psql(
            "bench", "SELECT count(*), sum(hashtextextended(l::text, 0)) FROM lineitem l")[0]

    def export_digest(self) -> str:
        """The same for any order of lines."""
        with open(self.folder / "exported.txt", "rb") as lines:
            return str(sum(int.from_bytes(hashlib.blake2s(line).digest(), "big") for line in lines))

    def job(self, name: str, script: str) -> list[str]:
        (self.folder / f"{name}.tpt").write_text(script)
        return [*self.tbuild, f"{name}.tpt"]

    def load_case(self, name: str, kind: str, values: str, source: str = "lineitem.txt") -> Case:
        return Case(name, self.job(name, load_script(kind, values, source)),
                    f"\\copy lineitem FROM '{source}' (DELIMITER '|')",
                    self.empty_table, self.table_digest)

    def export_case(self) -> Case:
        return Case("export", self.job("export", EXPORT_SCRIPT),
                    "\\copy lineitem TO 'exported.txt' (DELIMITER '|')",
                    self.remove_export, self.export_digest)

    def ceiling_case(self, load: Case) -> Case:
        """What the server takes from two sessions whose binary rows are ready-made."""
        copies = []
        for half in (0, 1):
            self.timed([*self.psql, f"\\copy (SELECT * FROM lineitem WHERE l_linenumber % 2 = "
                                    f"{half}) TO 'half{half}' (FORMAT binary)"])
            copies.append(
                shlex.join([*self.psql, f"\\copy lineitem FROM 'half{half}' (FORMAT binary)"]))
        return replace(load, name="ceiling", command=["sh", "-c", " & ".join([*copies, "wait"])])

    def compare(self, case: Case, rounds: int) -> None:
        commands = {"psql": [*self.psql, case.baseline], "pgtpt": case.command}
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        digests = set()
        for number in range(rounds):
            for name, command in commands.items():
                case.reset()
                runs[name].append(self.timed(command))
                if number == 0:
                    digests.add(case.digest())
        if len(digests) != 1:
            sys.exit(f"{case.name}: the results of pgtpt and psql differ")
        theirs, ours = (statistics.median(run.seconds for run in runs[name]) for name in commands)
        ratios = [a.seconds / b.seconds for a, b in zip(runs["psql"], runs["pgtpt"])]
        processor = statistics.median(run.processor_seconds for run in runs["pgtpt"])
        print(f"{case.name:<12}{theirs:>9.3f}{ours:>9.3f}{theirs / ours:>7.2f}x"
              f"{min(ratios):>7.2f}-{max(ratios):.2f}{processor:>9.2f}"
              f"{max(run.megabytes for run in runs['pgtpt']):>9.0f}", flush=True)


def time_checker(bench: Bench, tpt: Path) -> None:
    """Many ordinary scripts, and then one script at growing sizes."""
    estate = bench.folder / "estate"
    estate.mkdir()
    for number in range(2000):
        script = EXPORT_SCRIPT if number % 2 else load_script("LOAD", COMPUTED, f"{number}.txt")
        (estate / f"{number}.tpt").write_text(script)
    command = [str(tpt), "check", "estate"]
    seconds = statistics.median(bench.timed(command).seconds for _ in range(5))
    print(f"tpt check: 2,000 scripts in {seconds:.2f} s")
    for steps in (1_000, 4_000, 16_000):
        script = "".join(
            f"DEFINE SCHEMA s{n} (k{n} INTEGER, v VARCHAR(9)); STEP t{n} (APPLY "
            f"'INS t{n} (:k{n}, :v);' TO OPERATOR ($STREAM) SELECT * FROM OPERATOR "
            f"($FILE_READER(s{n}) ATTR (FileName = 'in', Format = 'Delimited')););\n"
            for n in range(steps))
        (bench.folder / "long.tpt").write_text(script)
        seconds = bench.timed([str(tpt), "check", "long.tpt"]).seconds
        print(f"tpt check: one script of {steps:,} steps, {len(script) / 1e6:.1f} MB, "
              f"in {seconds:.2f} s")


def main() -> None:
    names = ["export", "load", "ceiling", "computed", "stream", "tiny", "check"]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options = parser.parse_args()

    with Cluster(durable=True) as cluster, tempfile.TemporaryDirectory() as folder:
        bench = Bench(cluster, options.programs.resolve(), Path(folder))
        bench.generate("lineitem.txt", options.rows)
        bench.generate("tiny.txt", 10)
        size = (bench.folder / "lineitem.txt").stat().st_size
        print(f"{options.rows:,} rows, {size / 1e6:.0f} MB; {os.cpu_count()} cores; PostgreSQL "
              f"{cluster.admin('SHOW server_version')[0]}; medians of {options.rounds} rounds")
        print(f"{'':<12}{'psql s':>9}{'pgtpt s':>9}{'ratio':>8}{'range':>12}{'CPU s':>9}"
              f"{'peak MB':>9}")
        load = bench.load_case("load", "LOAD", FIELDS)
        cases = [load, bench.load_case("computed", "LOAD", COMPUTED),
                 bench.load_case("stream", "STREAM", FIELDS),
                 bench.load_case("tiny", "LOAD", FIELDS, "tiny.txt")]
        if {"export", "ceiling"} & set(options.only):
            bench.empty_table()
            bench.timed([*bench.psql, load.baseline, "--command", "VACUUM ANALYZE lineitem"])
            # The export comes first, while the table is full.
            cases.insert(0, bench.export_case())
        if "ceiling" in options.only:
            cases.insert(2, bench.ceiling_case(load))
        for case in cases:
            if case.name in options.only:
                bench.compare(case, options.rounds)
        if "check" in options.only:
            time_checker(bench, options.programs.resolve() / "tpt")


if __name__ == "__main__":
    main()
