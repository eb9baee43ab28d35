"""What is wrong with a mesh's surface. `audit` reports it and `repair_mesh` mends it, so the two agree.

Vertices at one place count as one, so a mesh that a game format has split along its seams is still closed.
"""

from functools import cached_property
from typing import Any

import numpy as np

from . import arrays


class Topology:
    """Each property gives the numbers of vertices, edges or faces. `close` pairs more vertices to join.

    It is quicker when told that the mesh is not `weighted`: that its object has no vertex groups.
    """

    def __init__(self, mesh: Any, weighted: bool = True) -> None:
        self._points = arrays.vectors(mesh.vertices, "co")
        self._starts = arrays.scalars(mesh.polygons, "loop_start").astype(int)
        self._sizes = np.diff(self._starts, append=len(mesh.loops))
        self._faces = np.repeat(np.arange(len(self._sizes)), self._sizes)
        self._corners = arrays.builtin(mesh, ".corner_vert")
        self._next = np.arange(1, len(self._corners) + 1)
        self._next[self._starts + self._sizes - 1] = self._starts
        self._areas = arrays.scalars(mesh.polygons, "area", np.float32)
        self._edges = arrays.builtin(mesh, ".edge_verts", 2).reshape(-1, 2)
        self._uses = np.bincount(arrays.builtin(mesh, ".corner_edge"), minlength=len(self._edges))
        self._mesh, self._weighted = mesh, weighted
        self.close: Any = None

    @cached_property
    def border_vertices(self) -> Any:
        """Only these are welded. Closed solids that touch are meant to stay apart."""
        return np.unique(self._edges[self._uses < 2])

    @cached_property
    def welds(self) -> Any:
        """For each vertex, the one that it is a double of, or itself."""
        links = [np.empty((0, 2), int)]
        left = self.border_vertices
        while len(left):
            pairs = np.stack((left, left[_first_alike(self._points[left] + 0)]), axis=1)
            pairs = pairs[pairs[:, 0] != pairs[:, 1]]
            together = self._move_together(*pairs.T)
            links.append(pairs[together])
            left = pairs[~together, 0]
        if self.close is not None and len(self.close):
            links.append(self.close[self._move_together(*self.close.T)])
        return arrays.components(len(self._points), *np.concatenate(links).T)

    @cached_property
    def doubled_vertices(self) -> Any:
        """Not those of a two-sided sheet, whose back would be lost with them."""
        doubled = self.welds != np.arange(len(self._points))
        if doubled.any():
            on_sheets = self._corners[self._back_to_back[1][self._faces]]
            doubled &= ~np.isin(self.welds, self.welds[on_sheets])
        return np.flatnonzero(doubled)

    @cached_property
    def doubled_faces(self) -> Any:
        """Those that repeat an earlier face, but for the back of a two-sided sheet."""
        return np.union1d(self._repeats, self._back_to_back[0])

    @cached_property
    def degenerate_faces(self) -> Any:
        """Those with no area, unless a shape key may open them."""
        return np.flatnonzero((self._areas == 0) & (self._mesh.shape_keys is None))

    @property
    def loose_edges(self) -> Any:
        """A mesh without faces is meant to be lines or points."""
        return np.flatnonzero((self._uses == 0) & bool(len(self._sizes)))

    @property
    def loose_vertices(self) -> Any:
        used = np.bincount(self._edges.ravel(), minlength=len(self._points))
        return np.flatnonzero((used == 0) & bool(len(self._sizes)))

    @property
    def open_edges(self) -> Any:
        """The two vertices of each edge that has one face."""
        corners = self._joins[0]
        return np.stack((self._corners[corners], self._corners[self._next[corners]]), axis=1)

    def positions(self, vertices: Any) -> Any:
        return self._points[vertices]

    @cached_property
    def flipped_faces(self) -> Any:
        """In a closed part, those that face inwards. In an open one, those that go against most of it."""
        count = len(self._sizes)
        if not count:
            return self._sizes
        _, unjoined, first, second = self._joins
        agree = self.welds[self._corners[first]] != self.welds[self._corners[second]]
        a, b = self._faces[first], self._faces[second]
        if agree.all():
            parts, turned = arrays.components(count, a, b), np.zeros(count, bool)
        else:
            # Each face stands here twice, as it is and turned over. Neighbours that agree are linked.
            b = 2 * b + ~agree
            labels = arrays.components(2 * count, np.append(2 * a, 2 * a + 1), np.append(b, b ^ 1))
            parts, turned = labels[::2] // 2, labels[::2] > labels[1::2]
        signs = np.where(turned, -1.0, 1.0)
        is_open = np.bincount(parts[self._faces[unjoined]], minlength=count) > 0
        majority = np.bincount(parts, signs * self._areas, count)
        volumes = np.bincount(parts, signs * self._volumes(parts), count)
        wrong = turned != np.where(is_open, majority < 0, volumes < 0)[parts]
        wrong[self.doubled_faces] = False
        wrong[self._back_to_back[1]] = False
        if wrong.any():
            wrong &= ~self._cavities(parts, wrong, np.where(is_open, 0, np.abs(volumes)))
        return np.flatnonzero(wrong)

    @cached_property
    def _places(self) -> Any:
        """For each corner, a hash of its position."""
        x, y, z = np.ascontiguousarray(self._points + 0).view(np.uint32).astype(np.uint64).T
        return _mixed(_mixed(_mixed(x) + y) + z)[self.welds][self._corners]

    @cached_property
    def _coincident(self) -> Any:
        """Faces that have the same positions as another. The better attached of them come first."""
        if not len(self._sizes):
            return self._sizes
        prints = np.add.reduceat(self._places, self._starts)
        ranked = np.sort(prints)
        faces = np.flatnonzero(np.isin(prints, ranked[1:][ranked[1:] == ranked[:-1]]) & (self._areas > 0))
        if not len(faces):
            return faces
        borders = np.bincount(self._faces, self._uses[arrays.builtin(self._mesh, ".corner_edge")] < 2)
        return faces[np.argsort(borders[faces], kind="stable")]

    def _twins(self, faces: Any, of_corners: Any) -> tuple[Any, Any]:
        """Those of `faces` whose corners' hashes add up to those of one before them, and that one."""
        first = faces[_first_equal(np.add.reduceat(of_corners, self._starts)[faces])]
        later, first = faces[first != faces], first[first != faces]
        # The corner with the least hash is the same one in both.
        lowest = self._corners[np.lexsort((self._places, self._faces))[self._starts]]
        together = self._move_together(lowest[later], lowest[first])
        return later[together], first[together]

    @cached_property
    def _repeats(self) -> Any:
        """Faces at the place of another, which face the same way."""
        if not len(self._coincident):
            return self._coincident
        return self._twins(self._coincident, self._places * _mixed(self._places[self._next]))[0]

    @cached_property
    def _back_to_back(self) -> tuple[Any, Any]:
        """Of faces at the place of an opposite one: the strays, and whether each face is of a sheet.

        A patch of them that lies wholly within a single surface is stray. A sheet has a rim of its own.
        """
        count = len(self._sizes)
        paired = np.zeros(count, bool)
        if not len(self._coincident):
            return self._coincident, paired
        backs, fronts = self._twins(self._coincident[~np.isin(self._coincident, self._repeats)], self._places)
        paired[backs] = paired[fronts] = True
        corners = np.flatnonzero(~np.isin(self._faces, self._repeats))
        keys = (self._places + self._places[self._next])[corners]
        _, edges, uses = np.unique(keys, return_inverse=True, return_counts=True)
        faces = self._faces[corners]
        faces, edges = faces[paired[faces]], edges[paired[faces]]
        patches = arrays.components(count + len(uses), faces, edges + count)[:count]
        has_rim, is_within = (
            np.bincount(patches[faces], found, count) > 0 for found in (uses[edges] == 2, uses[edges] % 2)
        )
        stray = (is_within & ~has_rim)[patches]
        return backs[stray[backs]], paired & has_rim[patches]

    @cached_property
    def _joins(self) -> tuple[Any, Any, Any, Any]:
        """Corners by their edges: those alone, those not in a pair, and the two of each pair."""
        start = self.welds[self._corners]
        end = start[self._next]
        # A sheet counts as neither open nor wrongly turned.
        counted = (start != end) & ~self._back_to_back[1][self._faces]
        counted[np.isin(self._faces, self.doubled_faces)] = False
        corners = np.flatnonzero(counted)
        keys = (np.minimum(start, end) * len(self._points) + np.maximum(start, end))[corners]
        order = np.argsort(keys, kind="stable")
        corners, keys = corners[order], keys[order]
        begins = np.flatnonzero(np.diff(keys, prepend=-1))
        sizes = np.diff(begins, append=len(keys))
        pairs = begins[sizes == 2]
        return (
            corners[begins[sizes == 1]],
            corners[np.repeat(sizes != 2, sizes)],
            corners[pairs],
            corners[pairs + 1],
        )

    def _volumes(self, parts: Any) -> Any:
        anchors = self._points[self._corners[self._starts]].astype(np.float64)
        normals = arrays.vectors(self._mesh.polygon_normals, "vector")
        return ((anchors - anchors[parts]) * normals).sum(axis=1) * self._areas

    def _cavities(self, parts: Any, wrong: Any, volumes: Any) -> Any:
        """The faces of parts that face wholly inwards, within the largest part: it is hollow."""
        shell = parts == volumes.argmax()
        if not volumes.any() or wrong[shell].all():
            return np.zeros(len(parts), bool)
        if shell.all():
            return ~shell
        points = self._points[self._corners]
        around = points[shell[self._faces]]
        outside = ((points <= around.min(axis=0)) | (points >= around.max(axis=0))).any(axis=1)
        excluded = np.bincount(parts[self._faces], outside | ~wrong[self._faces], len(parts)) > 0
        return ~excluded[parts]

    def _move_together(self, first: Any, second: Any) -> Any:
        """Closed lips lie at one place, and part under a shape key or a bone."""
        together = np.ones(len(first), bool)
        if not len(first):
            return together
        for key in self._mesh.shape_keys.key_blocks if self._mesh.shape_keys else ():
            moves = arrays.vectors(key.data, "co") - self._points
            together &= np.abs(moves[first] - moves[second]).max(axis=1) < 1e-5
        if not self._weighted:
            return together
        vertices = self._mesh.vertices
        for place, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
            if _weights(vertices[a]) != _weights(vertices[b]):
                together[place] = False
        return together


def _weights(vertex: Any) -> set[tuple[int, float]]:
    return {(each.group, round(each.weight, 2)) for each in vertex.groups if each.weight >= 0.005}


def _first_alike(rows: Any) -> Any:
    return _first_equal(np.ascontiguousarray(rows).view("V12").ravel())


def _first_equal(values: Any) -> Any:
    _, first, which = np.unique(values, return_index=True, return_inverse=True)
    return first[which]


def _mixed(numbers: Any) -> Any:
    """A 64-bit hash of each."""
    numbers = (numbers ^ (numbers >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return (numbers ^ (numbers >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
