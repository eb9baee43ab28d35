"""A few of the random walks that scripts/walk_gate.py takes by the thousand."""

from collections import Counter

from coreai_addon.agent.settings import Settings
from support import walks
from support.oracle import state


def test_walks_run_no_python_stay_in_their_folder_and_leave_no_trace(tmp_path):
    walks.build(tmp_path)
    settings, before = Settings(allowed_folders=[tmp_path], max_faces=200_000), state()
    done = sum((walks.walk(seed, 80, settings, before) for seed in range(3)), Counter())
    assert min(done["get"], done["set"] * 3, done["call"] * 10, done["refused"] * 3) > 200
