"""The handle that each kind of joint has."""

from typing import Any

from tumble.world.joints.joint import Bead, Grab, Joint
from tumble.world.joints.linkages import Gear, String
from tumble.world.joints.motorised import Hinge, Slider, Wheel
from tumble.world.joints.table import JointEntry
from tumble.world.joints.tethers import Rope, Spring, Tether
from tumble.world.registry import Registry

JOINT_CLASSES: dict[str, type[Joint]] = {
    "hinge": Hinge,
    "slider": Slider,
    "wheel": Wheel,
    "rod": Tether,
    "rope": Rope,
    "spring": Spring,
    "weld": Joint,
    "grab": Grab,
    "bead": Bead,
    "string": String,
    "gear": Gear,
}


def joint_handle(registry: Registry, entry: JointEntry) -> Any:
    return JOINT_CLASSES[entry.kind](registry, entry)
