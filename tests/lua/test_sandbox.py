import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled
from coreai_addon.agent.settings import Settings
from coreai_addon.lua import sandbox, worker
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support.scenes import Tools, refused, state

# The query makes Blender carry out the edits before the script runs away.
EDITS = "coreai_world_set_color('Box', 'blue') coreai_world_destroy('Box') coreai_world_list_objects()\n"
TIME = {"lua_seconds": 0.3}, "ran for more than 0.3 s"
MEMORY = {"lua_memory_mb": 16}, "more than 16 MB of memory"
OBJECTS = {"max_objects": 200}, "more than 200 objects"
SPAWN = "coreai_world_spawn({prefab='cube', name='C' .. i})"
RUNAWAYS = {
    "endless loop": ("while true do end", *TIME),
    "loop inside pcall": ("while true do pcall(function() while true do end end) end", *TIME),
    "loop inside a coroutine": ("coroutine.wrap(function() while true do end end)()", *TIME),
    "loop in an error handler": ("xpcall(error, function() while true do end end)", *TIME),
    "loop in __close": (
        "local x <close> = setmetatable({}, {__close = function() repeat until nil end})",
        *TIME,
    ),
    "loop in __gc": (
        "setmetatable({}, {__gc = function() while true do end end})",
        {},
        "__gc is not available",
    ),
    "slow pattern": ("string.find(string.rep('a', 400), 'a-a-a-a-a-b')", *TIME),
    "endless queries": ("while true do coreai_world_list_objects() end", {"lua_seconds": 0.3}, "more than"),
    "memory bomb": ("local s = 'x' while true do s = s .. s end", *MEMORY),
    "table bomb": ("local t = {} while true do t = {t} end", *MEMORY),
    "memory bomb inside pcall": ("pcall(string.rep, 'x', 1 << 30)", *MEMORY),
    "deep recursion": ("local function f() return 1 + f() end f()", {}, "line 2: stack overflow"),
    "flood of reports": ("while true do pcall(report, ('x'):rep(999)) end", {}, "reported more than 1 MB"),
    "endless spawning": (f"for i = 1, math.huge do {SPAWN} end", *OBJECTS),
    "endless spawning inside pcall": (f"for i = 1, math.huge do pcall(function() {SPAWN} end) end", *OBJECTS),
}


@pytest.mark.parametrize("runaway", RUNAWAYS)
def test_a_runaway_ends_with_the_scene_unchanged_and_the_next_script_runs(tools, runaway):
    code, settings, message = RUNAWAYS[runaway]
    tools.spawn("Box", color="red")
    refused(message, Tools(**settings).lua, EDITS + code)
    assert tools.lua("report(#coreai_world_list_objects())") == "1"


def test_a_script_sees_plain_data_and_safe_libraries_only(tools):
    found = tools.lua("""
        local seen = {}
        local function walk(value)
            if type(value) == 'userdata' then report('userdata') end
            if type(value) ~= 'table' or seen[value] then return end
            seen[value] = true
            for _, item in pairs(value) do walk(item) end
            walk(getmetatable(value))
        end
        walk({_G, getmetatable(''), coreai_world_list_prefabs(), {pcall(coreai_world_destroy, 'x')}})
        for name in pairs(_G) do if not name:find('^coreai_') then report(name) end end
        if string.dump or ('').dump then report('dump') end
    """)
    assert sorted(found.split()) == sorted(
        [
            *("bpy", "mathutils", "Vector", "Matrix", "Euler", "Quaternion", "Color"),
            "help",
            "_G",
            "_VERSION",
            "add",
            "assert",
            "coroutine",
            "error",
            "getmetatable",
            "ipairs",
            "math",
            "next",
            "pairs",
            "pcall",
            "print",
            "rawequal",
            "rawget",
            "rawlen",
            "rawset",
            "report",
            "select",
            "setmetatable",
            "string",
            "table",
            "tonumber",
            "tostring",
            "type",
            "unpack",
            "utf8",
            "xpcall",
        ]
    )


def test_bytecode_is_refused(tools):
    refused("binary chunk", tools.lua, "\x1bLuaT")


def test_nothing_survives_a_script(tools):
    tools.lua("secret = 1 string.format = nil math.pi = 3 getmetatable('').__index = {} report('fine')")
    assert tools.lua("report(secret, ('%.2f'):format(math.pi))") == "nil 3.14"


def test_stop_takes_a_spinning_script_back(tools):
    tools.spawn("Box", color="red")
    before, cancel = state(), Cancel()
    threading.Timer(0.3, cancel.stop).start()
    with Transaction(Settings(lua_seconds=500)) as transaction, pytest.raises(Cancelled):
        transaction.tools()["execute_lua"].run({"code": EDITS + "while true do end"}, cancel)
    assert state() == before


def test_in_slices_a_build_stays_out_of_the_scene_until_its_end_and_can_be_reverted(scene):
    code = """coreai_world_spawn('empty', 'Root')
        for i = 1, 90 do coreai_world_spawn('cube', 'C' .. i, {parent='Root'}) end"""
    before, transaction, counts = state(), Transaction(Settings()), set()

    def in_slices(work, *arguments):
        with ThreadPoolExecutor() as pool:
            main_thread.start_serving()
            done = pool.submit(work, *arguments)
            while not done.done():
                main_thread.serve(0.0001)
                counts.add(len(scene.objects))
            main_thread.stop_serving()
        done.result()

    in_slices(transaction.tools()["execute_lua"].run, {"code": code}, Cancel())
    in_slices(transaction.revert)
    assert (counts, state()) == ({0, 91}, before)


def test_when_lua_cannot_start_it_says_why_and_the_other_tools_work(tools, monkeypatch, tmp_path):
    sandbox.shut_down()
    (tmp_path / "lupa").mkdir()
    (tmp_path / "lupa" / "__init__.py").write_text("raise ImportError('built for another Python')")
    monkeypatch.syspath_prepend(tmp_path)
    refused("Lua cannot start.*built for another Python", tools.lua, "report(1)")
    assert tools.spawn("Box").name == "Box"


@pytest.mark.parametrize(
    ("written", "message"),
    [(b'ask [1,"coreai_wo', r"ended unexpectedly \(code 9\)"), (b"mands [[],[],[],[]]\n", "unknown message")],
)
def test_a_broken_line_from_the_worker_is_not_taken_for_a_call(
    tools, monkeypatch, tmp_path, written, message
):
    sandbox.shut_down()
    (tmp_path / "lupa").mkdir()
    output = b"started null\n" + written
    (tmp_path / "lupa" / "__init__.py").write_text(f"import os; os.write(1, {output!r}); os._exit(9)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lupa", raising=False)
    refused(message, tools.lua, "report(1)")


def test_no_time_limit_follows_a_scripts_last_line_for_the_next_script_to_read(monkeypatch):
    sent = []

    def end_just_in_time(_prelude, send, *_):
        send("done", "null")
        time.sleep(0.05)

    monkeypatch.setattr(worker, "_send", lambda kind, _: sent.append(kind))
    monkeypatch.setattr(worker, "time", Mock(process_time=lambda: float("done" in sent)))
    job = defaultdict(dict, limits={"seconds": 0.01, "memory_bytes": 0})
    worker._run(lambda **_: Mock(execute=end_just_in_time), "", "", job)
    assert sent == ["started", "done"]


def test_the_worker_dies_with_its_parent_even_inside_a_pattern_match():
    script = """
from coreai_addon.lua import sandbox
class Host:
    def may_pause(_):
        return True
    def perform(*_):
        print(flush=True)
        yield
code = "go() string.find(string.rep('a', 900), 'a-a-a-a-a-b')"
limits = sandbox.Limits(500, 2**26, 9, 9)
list(sandbox.run(code, {"go": sandbox.Binding(True, False)}, Host(), limits, None))
"""
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=root) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        while child.cpu_times().user < 0.3:
            pass
        parent.kill()
    # Without an init process to reap it, a dead orphan stays a zombie.
    _, alive = psutil.wait_procs([child], timeout=3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
