"""Reading and writing a *bundle* of states, one in each of the `Lanes`.

Indexed by lanes, an array gives or takes one entry in each. A `window` that starts at lanes does so
for every index. `in_lane` goes back to one state, for work that is too rare to do without branches.
No index is checked, and none may be negative.
"""

from __future__ import annotations

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from zerosum.kernels.jit import compiled_as
from zerosum.kernels.lanes import LANES, Lanes, common_type, joined, parted
from zerosum.kernels.views import vector_at, window


def as_lanes(vector: Any) -> Any:
    """Return the memory of a vector of 64-bit numbers as a shorter vector of `Lanes`."""
    raise NotImplementedError("Lanes exist only in compiled code.")


def lane_count(value: Any) -> int:
    """Return how many states `value` stands for."""
    return 1


def in_lane(value: Any, lane: int) -> Any:
    """Return one state's part of a number, a vector or a named tuple. Vectors come as views."""
    return value


class Vectors(types.Type):  # type: ignore[misc]
    """Numba's type for equally long vectors, one in each lane. If `woven`, they take turns."""

    def __init__(self, array: Any, woven: bool) -> None:
        self.array, self.woven = array, woven
        super().__init__(f"Vectors({array}, {woven})")


@register_model(Vectors)
class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vectors) -> None:
        starts = types.UniTuple(types.CPointer(kind.array.dtype), 1 if kind.woven else LANES)
        super().__init__(manager, kind, [("starts", starts), ("length", types.intp)])


INDICES = Lanes(types.int64)


def _vectors(context: Any, builder: Any, kind: Vectors, starts: list[Any], length: Any) -> Any:
    vectors = context.make_helper(builder, kind)
    vectors.starts, vectors.length = cgutils.pack_array(builder, starts), length
    return vectors._getvalue()


def _addresses(context: Any, builder: Any, kind: Any, vector: Any, index: Any) -> list[Any]:
    """Emit where each lane's entry lies."""
    indices = parted(builder, index) if isinstance(index.type, ir.VectorType) else [index] * LANES
    if not isinstance(kind, Vectors):
        starts = [context.make_array(kind)(context, builder, vector).data] * LANES
    else:
        starts = cgutils.unpack_tuple(builder, context.make_helper(builder, kind, vector).starts)
        if kind.woven:
            starts = [builder.gep(starts[0], [indices[0].type(lane)]) for lane in range(LANES)]
            indices = [builder.mul(own, own.type(LANES)) for own in indices]
    return [builder.gep(start, [own]) for start, own in zip(starts, indices, strict=True)]


def _whole(context: Any, builder: Any, signature: Any, first_address: Any) -> Any:
    """Emit a pointer to all the lanes of an entry if they lie side by side; or return None."""
    kind, index = signature.args[:2]
    if not getattr(kind, "woven", False) or index == INDICES:
        return None
    entry = context.get_data_type(Lanes(kind.array.dtype))
    return builder.bitcast(first_address, entry.as_pointer())


def _type_read(vector: Any, index: Any) -> Any:
    if isinstance(vector, Vectors):
        return Lanes(vector.array.dtype)(vector, common_type(index))
    return Lanes(vector.dtype)(vector, index) if index == INDICES else None


@compiled_as(operator.getitem, _type_read, types.Array, Lanes)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, widened = signature.args[0], signature.return_type.element
    addresses = _addresses(context, builder, kind, *arguments)
    if whole := _whole(context, builder, signature, addresses[0]):
        return builder.load(whole, align=8)
    stored = getattr(kind, "array", kind).dtype
    entries = [context.unpack_value(builder, stored, own) for own in addresses]
    return joined(builder, [context.cast(builder, own, stored, widened) for own in entries])


def _type_write(vector: Any, index: Any, value: Any) -> Any:
    read = _type_read(vector, index)
    return read and types.none(*read.args, read.return_type)


@compiled_as(operator.setitem, _type_write, types.Array, Lanes, Lanes)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, widened = signature.args[0], signature.args[2].element
    addresses = _addresses(context, builder, kind, *arguments[:2])
    if whole := _whole(context, builder, signature, addresses[0]):
        builder.store(arguments[2], whole, align=8)
    else:
        stored = getattr(kind, "array", kind).dtype
        for address, own in zip(addresses, parted(builder, arguments[2]), strict=True):
            context.pack_value(
                builder, stored, context.cast(builder, own, widened, stored), address
            )
    return context.get_dummy_value()


compiled_as(operator.getitem, _type_read, Vectors, types.Any)(_read)
compiled_as(operator.setitem, _type_write, Vectors, types.Any, Lanes)(_write)


def _type_window(vector: Any, start: Any, length: Any) -> Any:
    if isinstance(vector, Vectors):
        return vector(vector, types.intp, types.intp)
    return Vectors(vector, False)(vector, start, types.intp) if start == INDICES else None


@compiled_as(window, _type_window, types.Array, Lanes, types.Integer)
def _window(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.return_type
    starts = _addresses(context, builder, signature.args[0], *arguments[:2])
    return _vectors(context, builder, kind, starts[:1] if kind.woven else starts, arguments[2])


compiled_as(window, _type_window, Vectors, types.Integer, types.Integer)(_window)


@compiled_as(len, lambda own: types.intp(own) if isinstance(own, Vectors) else None, Vectors)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.make_helper(builder, signature.args[0], arguments[0]).length


@compiled_as(as_lanes, lambda vector: Vectors(vector, True)(vector), types.Array)
def _as_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    plain = context.make_array(signature.args[0])(context, builder, arguments[0])
    length = builder.udiv(plain.nitems, plain.nitems.type(LANES))
    return _vectors(context, builder, signature.return_type, [plain.data], length)


@compiled_as(lane_count, lambda value: types.intp(value), types.Any)
def _lane_count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_constant(types.intp, LANES if isinstance(signature.args[0], Lanes) else 1)


def _type_of_one(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_type_of_one(own) for own in kind], kind.instance_class)
    if isinstance(kind, Vectors):
        return kind.array.copy(layout="A" if kind.woven else "C")
    return kind.element if isinstance(kind, Lanes) else kind


def _one(context: Any, builder: Any, kind: Any, value: Any, lane: Any) -> Any:
    own = _type_of_one(kind)
    if own == kind:
        return value
    if isinstance(kind, Lanes):
        return builder.extract_element(value, lane)
    if isinstance(kind, Vectors):
        starts = joined(builder, _addresses(context, builder, kind, value, lane.type(0)))
        data, length = (
            builder.extract_element(starts, lane),
            context.make_helper(builder, kind, value).length,
        )
        return vector_at(context, builder, own, data, length, LANES if kind.woven else 1)
    fields = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
    return context.make_tuple(
        builder, own, [_one(context, builder, *each, lane) for each in fields]
    )


@compiled_as(
    in_lane, lambda value, lane: _type_of_one(value)(value, types.intp), types.Any, types.Integer
)
def _in_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _one(context, builder, signature.args[0], *arguments)
