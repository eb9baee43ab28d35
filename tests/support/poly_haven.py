"""A stand-in for Poly Haven on two loopback ports, written from its API's documentation.

The API lists files at addresses of its own, which redirect to the second port.
"""

import hashlib
import io
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import PIL.Image

KINDS = ("hdris", "textures", "models")


def picture(color, size=(8, 8)):
    data = io.BytesIO()
    PIL.Image.new("RGB", size, color).save(data, "PNG")
    return data.getvalue()


def radiance(red):
    """A 4 x 2 HDRI whose red is `red`, from 0 to 4."""
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([int(red * 64), 32, 32, 130]) * 8


def stool(buffer="Stool.bin"):
    """A glTF document, and its buffer: one textured triangle, 0.4 m wide, 0.3 m deep and 0.6 m high."""
    points = struct.pack("<15f", 0, 0, 0, 0.4, 0, 0, 0, 0.6, -0.3, 0, 0, 1, 0, 0, 1)
    limits = {"min": [0, 0, -0.3], "max": [0.4, 0.6, 0]}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "stool", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"name": "stool", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "textures/stool_diff_1k.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", **limits},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "buffers": [{"uri": buffer, "byteLength": 60}],
    }
    return json.dumps(document).encode(), points


class PolyHaven:
    def __init__(self):
        self.records, self.trees, self.bodies = {}, {}, {}
        # By the start of a path: a function of the handler, which answers in the service's place.
        self.faults = {}
        # Each request's path and headers.
        self.seen = []
        self.stalled, self.closing = threading.Event(), threading.Event()
        self._servers = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(2)]
        for server in self._servers:
            server.service, server.handle_error = self, lambda *_: None
            threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        self.url, self.files_url = (f"http://127.0.0.1:{server.server_port}" for server in self._servers)
        self._stock()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closing.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def settings(self, **others):
        return {"poly_haven": True, "poly_haven_url": self.url, **others}

    def paths(self):
        """What was asked for since the last time."""
        seen, self.seen = self.seen, []
        return [path for path, _ in seen]

    def leaf(self, name, body, **others):
        self.bodies[name] = body
        listed = {"url": f"{self.url}/moved/{name}", "md5": hashlib.md5(body).hexdigest(), "size": len(body)}
        return listed | others

    def add(self, name, kind, tree, /, **record):
        self.trees[name] = tree
        title = name.replace("_", " ").title()
        self.records[name] = {"name": title, "type": KINDS.index(kind), "authors": {"Test": "All"}} | record

    def record(self, name):
        files_hash = hashlib.sha1(json.dumps(self.trees[name]).encode()).hexdigest()
        return self.records[name] | {"files_hash": files_hash}

    def maps(self, name, **colors):
        return {
            role: {"1k": {"png": self.leaf(f"{name}_{role}.png", picture(color))}}
            for role, color in colors.items()
        }

    def _stock(self):
        skies = {f"{size}k": {"hdr": self.leaf(f"dusk_{size}.hdr", radiance(size))} for size in (1, 2)}
        chart = self.leaf("chart.zip", b"chart")
        self.add("dusk", "hdris", {"hdri": skies, "colorchart": chart}, attributes={"time_of_day": "sunset"})
        maps = self.maps("brick", Diffuse="red", Rough="gray", nor_gl="#8080ff", nor_dx="black", arm="white")
        self.add("red_brick", "textures", maps, dimensions=[3000, 1500], tags=["wall", "masonry"])
        self.add("cloth", "textures", self.maps("cloth", col_1="blue", arm="#ff4000"), dimensions=[0, 0])
        document, points = stool()
        parts = {
            "Stool.bin": self.leaf("8k/Stool.bin", points),
            "textures/stool_diff_1k.png": self.leaf("stool.png", picture("green")),
        }
        tree = {
            "gltf": {"1k": {"gltf": self.leaf("Stool.gltf", document, include=parts)}},
            "blend": {"1k": {"blend": self.leaf("Stool.blend", b"BLENDER")}},
        }
        self.add("Stool_09", "models", tree, tags=["seat"], category="furniture", dimensions=[400, 300, 600])


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content_Length": len(data)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def stall(self):
        """The first bytes of a body, and no more."""
        self.send(b"#?RADIANCE", Content_Length=1000)
        self.server.service.stalled.set()
        self.server.service.closing.wait(30)

    def do_GET(self):
        service, address = self.server.service, urlsplit(self.path)
        service.seen.append((self.path, self.headers))
        route, _, name = address.path[1:].partition("/")
        if fault := next((f for start, f in service.faults.items() if self.path.startswith(start)), None):
            fault(self)
        elif route == "moved":
            self.send(b"", 302, Location=f"{service.files_url}/file/{name}")
        elif route == "file":
            self.send(service.bodies[name])
        elif route == "assets":
            self.send({name: service.record(name) for name in service.records})
        elif route == "search":
            # As the service does, it answers any words.
            kind = KINDS.index(parse_qs(address.query)["t"][0])
            found = [name for name, record in service.records.items() if record["type"] == kind]
            self.send({"results": [{"slug": name, "score": 0.5} for name in ["unlisted", *reversed(found)]]})
        elif route in ("info", "files") and name in service.records:
            self.send(service.record(name) if route == "info" else service.trees[name])
        else:
            self.send(b"No asset with that id", 404)
