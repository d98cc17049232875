"""Bit tricks for kernels: stateless random numbers, and finding a mask's lowest set bit."""

from typing import Any

from numba import int64, types, uint64
from numba.extending import intrinsic

from leastcost.engine.jit import leaf_helper


@leaf_helper
def random_bits(seed: int, counter: int) -> int:
    """31 random bits that depend only on the arguments, so threads cannot reorder draws.

    This is the SplitMix64 generator, read at position `counter`.
    """
    z = uint64(seed) + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return int64(z >> uint64(33))


@leaf_helper
def random_below(seed: int, counter: int, bound: int) -> int:
    """A random integer from 0 to `bound` - 1."""
    return (random_bits(seed, counter) * bound) >> 31


@intrinsic
def lowest_set_bit(context: Any, mask: Any) -> Any:
    """The position of the lowest set bit of a non-zero integer, in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return mask(mask), generate
