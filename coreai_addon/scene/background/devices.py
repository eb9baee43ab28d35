"""The GPUs that the user chose for Cycles, which a Blender with factory settings does not know."""

from typing import Any

import bpy

from .protocol import Devices


def chosen() -> Devices:
    cycles = _preferences()
    if cycles is None or cycles.compute_device_type in ("", "NONE"):
        return Devices()
    return Devices(kind=cycles.compute_device_type, used=[each.id for each in cycles.devices if each.use])


def use(devices: Devices) -> None:
    cycles = _preferences()
    if cycles is None or devices == chosen():
        return
    cycles.compute_device_type = devices.kind
    if devices.kind != "NONE":
        cycles.get_devices_for_type(devices.kind)
    for device in cycles.devices:
        device.use = device.id in devices.used


def _preferences() -> Any:
    assert bpy.context.preferences is not None
    add_on = bpy.context.preferences.addons.get("cycles")
    return add_on and add_on.preferences
