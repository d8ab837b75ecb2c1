"""Gives each test a folder, and a database of its own on a throwaway PostgreSQL."""
import itertools
import os
from pathlib import Path

import pytest

from cluster import Cluster
from workspace import Workspace

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def cluster():
    with Cluster(durable=False) as started:
        yield started


@pytest.fixture
def space(cluster, tmp_path):
    programs = Path(os.environ["TPT_TEST_BIN"]).resolve()
    workspace = Workspace(programs, tmp_path, cluster, f"test{next(NUMBERS)}")
    yield workspace
    workspace.close()
