"""Works out what to go back to: the state before our edits, with the user's later edits laid over it."""

from collections import Counter
from typing import Any

from .state import ORDER, Content, Keyframes, State

_ABSENT: Any = object()
# Their axes are edited one by one. Those of a colour or a quaternion only mean something together.
_BY_AXIS = ("location", "rotation_euler", "scale")
Path = tuple[Any, ...]


def merge(before: Any, after: Any, now: Any, lost: list[Path], path: Path = ()) -> Any:
    """`after` is how we left it. Where the user's work cannot be kept, its path is added to `lost`."""
    if now == after:
        return before
    if before in (after, now):
        return now
    if all(isinstance(value, dict) for value in (before, after, now)):
        return _merge_states(before, after, now, lost, path)
    if all(isinstance(value, Keyframes) for value in (before, after, now)):
        return _merge_keyframes(before, after, now)
    if path and path[-1] in _BY_AXIS and all(isinstance(value, tuple) for value in (before, after, now)):
        return tuple(old if ours == new else new for old, ours, new in zip(before, after, now, strict=True))
    # They have worked on something that we added, or on a whole that cannot be taken apart.
    if isinstance(now, dict | Content) and isinstance(after, dict | Content):
        lost.append(path)
        return before
    return now


def _merge_states(before: State, after: State, now: State, lost: list[Path], path: Path) -> State:
    merged = {}
    for key in before | now:
        old, ours, new = (state.get(key, _ABSENT) for state in (before, after, now))
        if key != ORDER and (value := merge(old, ours, new, lost, (*path, key))) is not _ABSENT:
            merged[key] = value
    if ORDER in now:
        merged[ORDER] = _merge_order(before[ORDER], after[ORDER], now[ORDER], merged)
    return merged


def _merge_order(before: Path, after: Path, now: Path, present: State) -> Path:
    """The old order, unless the user has moved items. What it lacks keeps its place in the other."""
    moved = [key for key in now if key in after] != [key for key in after if key in now]
    first, second = (now, before) if moved else (before, now)
    order = [key for key in first if key in present]
    for place, key in enumerate(second):
        if key in present and key not in order:
            order.insert(place, key)
    return tuple(order)


def _merge_keyframes(before: Keyframes, after: Keyframes, now: Keyframes) -> Keyframes:
    """A key is the user's if they have given it another value. Blender moves its handles by itself."""
    old, ours, rows = _by_frame(before), _by_frame(after), _by_frame(now)
    for frame in old | ours:
        if old.get(frame) != ours.get(frame) and ours.get(frame, ())[:2] == rows.get(frame, ())[:2]:
            rows[frame] = old.get(frame)
    return Keyframes.of([rows[frame] for frame in sorted(rows) if rows[frame]], max(before.width, now.width))


def _by_frame(keyframes: Keyframes) -> State:
    seen: Counter[float] = Counter()
    rows = {}
    for row in keyframes.rows.tolist():
        seen[row[0]] += 1
        rows[row[0], seen[row[0]]] = tuple(row)
    return rows
