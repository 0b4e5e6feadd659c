"""The bodies and joints that `follow=` and `forces=` name."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tumble._checks import show, suggest
from tumble.errors import InputError, NotFoundError
from tumble.world.bodies.body import Body
from tumble.world.bodies.group import Bodies
from tumble.world.joints.handles import joint_handle
from tumble.world.joints.joint import Joint
from tumble.world.registry import Registry

Choice = str | Body | Bodies | Joint | Iterable[str | Body | Bodies | Joint]


class Chosen(NamedTuple):
    bodies: list[int]
    """Their serial numbers."""
    joints: list[Joint]


def choose(registry: Registry, option: str, choice: Choice | None, with_joints: bool) -> Chosen:
    bodies: dict[int, None] = {}
    joints: dict[Joint, None] = {}
    for item in _items(choice):
        one = _named(registry, option, item, with_joints) if isinstance(item, str) else item
        is_wanted = isinstance(one, Body) or (with_joints and isinstance(one, Joint))
        if not is_wanted or one._registry is not registry or one.removed:
            kinds = "bodies or joints" if with_joints else "bodies"
            shown = repr(one) if isinstance(one, Body | Joint) else show(one)
            raise InputError(f"{option} holds {shown}. Give {kinds} in this world, or their names.")
        if isinstance(one, Body):
            bodies[one.serial] = None
        else:
            joints[one] = None
    return Chosen(list(bodies), list(joints))


def _items(choice: Any) -> Iterator[Any]:
    if isinstance(choice, Iterable) and not isinstance(choice, str):
        for item in choice:
            yield from item if isinstance(item, Bodies) else [item]
    elif choice is not None:
        yield choice


def _named(registry: Registry, option: str, name: str, with_joints: bool) -> Any:
    joints = registry.joints.named if with_joints else {}
    if name in joints and name in registry.named:
        raise InputError(f"{option} holds {name!r}, which names a body and a joint. Rename one.")
    if name in joints:
        return joint_handle(registry, registry.joints.entries[joints[name]])
    if name not in registry.named:
        remedy = suggest(name, [*registry.named, *joints])
        kind = "body or joint" if with_joints else "body"
        raise NotFoundError(f"{option} holds {name!r}, and no {kind} has that name. {remedy}")
    return Body(registry, registry.named[name], registry.entries[registry.named[name]])
