"""Reads the forces in chosen joints and contacts at each row of a recording."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import check_size
from tumble.recording.forces import CONTACT, JointForces
from tumble.world.joints.handles import joint_handle
from tumble.world.registry import Registry
from tumble.world.running.choosing import Chosen
from tumble.world.running.measuring import touching_contacts
from tumble.world.running.probing import probed

_CONTACTS_A_BODY = 3  # to judge the memory by


class ForceRecorder:
    def __init__(self, registry: Registry, chosen: Chosen, rows: int) -> None:
        numbers = 4 * len(chosen.joints) + 6 * _CONTACTS_A_BODY * len(chosen.bodies)
        check_size(rows * numbers, "Choose fewer forces, or use record_every")
        self._registry, self._bodies, self._written = registry, chosen.bodies, 0
        self._joints = {joint._entry.serial: joint._entry.label for joint in chosen.joints}
        self._readings = {
            joint._entry.serial: {
                name: np.zeros((rows, *np.shape(getattr(joint, name))))
                for name in ("force", "torque", "tension")
                if hasattr(type(joint), name)
            }
            for joint in chosen.joints
        }
        self._contacts: list[NDArray[Any]] = []
        self.is_idle = not (chosen.joints or chosen.bodies)

    def write_row(self, columns: Mapping[int, int]) -> None:
        if self.is_idle:
            return
        row, self._written, registry = self._written, self._written + 1, self._registry
        if row == 0 and registry.storage.count("edited"):  # nothing has been solved for them yet
            registry = probed(registry)
        for serial, readings in self._readings.items():
            entry = registry.joints.entries.get(serial)
            if entry and registry.joints.is_whole(entry):
                joint = joint_handle(registry, entry)
                for name, values in readings.items():
                    values[row] = getattr(joint, name)
        if self._bodies:
            self._note_contacts(registry, row, columns)

    def measures(self, columns: Mapping[int, int]) -> dict[str, Any]:
        """Fields of `Measures`."""
        if self.is_idle:
            return {}
        joints = (
            JointForces(self._joints[serial], read["force"], read["torque"], read.get("tension"))
            for serial, read in self._readings.items()
        )
        return {
            "joints": tuple(joints),
            "pressed": tuple(columns[serial] for serial in self._bodies),
            "contacts": np.concatenate([np.empty(0, CONTACT), *self._contacts]),
        }

    def _note_contacts(self, registry: Registry, row: int, columns: Mapping[int, int]) -> None:
        touching, serials = touching_contacts(registry), registry.storage.columns["serial"]
        for own, other, sign in ("a", "b", -1), ("b", "a", 1):
            found = touching[np.isin(serials[touching[own]], self._bodies)]
            if not len(found):
                continue
            contacts = np.empty(len(found), CONTACT)
            for field, end in ("subject", own), ("other", other):
                contacts[field] = [columns[serial] for serial in serials[found[end]].tolist()]
            contacts["row"], contacts["normal"] = row, sign * found["manifold"]["normal"]
            contacts["normal_force"] = found["force1"] + found["force2"]
            contacts["friction_force"] = found["friction_force"]
            self._contacts.append(contacts)
