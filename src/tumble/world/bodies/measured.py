"""What a lesson reads of bodies: their accelerations, energies and moments."""

from math import isnan

import numpy as np

from tumble._checks import Floats
from tumble._engine.handles.accelerations import angular, fill_known, linear
from tumble._engine.record_buffer import find_potentials
from tumble.recording.energy import kinetic_energies
from tumble.world.fields.targets import Targets
from tumble.world.readonly import reading
from tumble.world.registry import Registry
from tumble.world.running.measuring import measure
from tumble.world.storage import Indices, Storage

LINEAR, ANGULAR = slice(2), slice(2, 3)


def acceleration_of(registry: Registry, slot: int) -> Floats:
    storage = registry.storage
    known = linear.call(storage.address, slot, storage.measured_at, storage.probed)
    if known is None and storage.measured_at != storage.sim_cells.ticks[0]:
        measure(registry)
        return acceleration_of(registry, slot)
    if known is None or registry.fields or (storage.probed and registry.sand.acts_each_step):
        return reading(accelerations_of(registry, np.array([slot]), LINEAR)[0])
    return known


def angular_acceleration_of(registry: Registry, slot: int) -> float:
    storage = registry.storage
    known = angular.call(storage.address, slot, storage.measured_at, storage.probed)
    if isnan(known) and storage.measured_at != storage.sim_cells.ticks[0]:
        measure(registry)
        return angular_acceleration_of(registry, slot)
    if isnan(known) or registry.fields or (storage.probed and registry.sand.acts_each_step):
        return accelerations_of(registry, np.array([slot]), ANGULAR).item()
    return known


def accelerations_of(registry: Registry, slots: Indices, which: slice) -> Floats:
    """A row for each. Where the engine cannot tell, a copy of the world takes a step."""
    from tumble.world.running.probing import accelerations  # which needs handles itself

    with registry.lock:
        if registry.fields:  # the user's own functions may answer otherwise each time
            return accelerations(registry)[slots, which]
        measure(registry)
        storage, found = registry.storage, np.empty((len(slots), 3))
        if registry.sand.acts_each_step:  # a change to a device edits no body
            storage.probed = 0
        fill_known(storage.address, slots.copy(), storage.measured_at, storage.probed, found)
        if np.isnan(found[:, which]).any():
            probed = accelerations(registry)
            found = np.where(np.isnan(found), probed[slots], found)
            if not (registry.sand.acts_each_step or storage.sim["bed"]["edited"]):
                storage.keep_probed(probed)
        return found[:, which]


def energies_of(registry: Registry, slots: Indices) -> tuple[Floats, Floats, Floats]:
    """Translational, rotational and potential."""
    with registry.lock:
        potential = np.empty(len(slots))
        find_potentials(registry.storage.address, np.array(slots, np.intp), potential)
        if registry.fields:
            potential += field_potentials(registry)[slots]
        return *kinetic_energies(*masses_and_states(registry.storage, slots)), potential


def masses_and_states(storage: Storage, slots: Indices) -> tuple[Floats, Floats, Floats]:
    """Masses, moments of inertia, and the six columns of a recording. Disabled is as static."""
    columns = storage.columns
    state = [columns[name][slots] for name in ("position", "angle", "velocity", "angular_velocity")]
    mass = np.where(columns["disabled"][slots], np.inf, columns["mass"][slots])
    return mass, columns["inertia"][slots], np.column_stack(state)


def field_potentials(registry: Registry) -> Floats:
    """The joules that users' fields state for the body in each slot."""
    targets, joules = Targets(registry), np.zeros(registry.storage.count("bodies"))
    for field in registry.fields:
        own = targets.potentials(field, targets.motion())[: len(targets.slots)]
        joules[targets.slots[: len(own)]] += own
    return joules
