"""Keeps the set of values that each difference can have, a loop at a time, and never goes through the nest's trips."""

from functools import reduce
from itertools import product
from math import gcd

from ir import serve


def values(loop):
    return range(loop.first, loop.last + 1)


def is_parted(one, other, loops):
    counts, gap = one.coefficients + [-count for count in other.coefficients], other.constant - one.constant
    corners = product(*((loop.first, loop.last) for loop in loops * 2))
    sums = [sum(count * index for count, index in zip(counts, corner)) for corner in corners]
    return not min(sums) <= gap <= max(sums) or gap % (reduce(gcd, counts, 0) or 1) != 0


def independent(program):
    def parted(write):
        others = [it for it in program.accesses if it.array == write.array]
        pairs = [(it.name, pair) for it in others for pair in zip(write.subscripts, it.subscripts)]
        return {name for name, pair in pairs if is_parted(*pair, program.loops)}

    return {it.name: parted(it) for it in program.accesses if it.kind == "write"}


def vectors(program, source, sink):
    if source.array != sink.array or source.kind == sink.kind == "read":
        return set()
    pairs = list(zip(source.subscripts, sink.subscripts))
    states = {("", tuple(a.constant - b.constant for a, b in pairs))}
    for depth, loop in enumerate(program.loops):
        moves = {
            ("=<>"[(x < y) - (x > y)], tuple(a.coefficients[depth] * x - b.coefficients[depth] * y for a, b in pairs))
            for x, y in product(values(loop), repeat=2)
        }
        states = {(signs + sign, tuple(map(sum, zip(gaps, by)))) for signs, gaps in states for sign, by in moves}
        states = {(signs, gaps) for signs, gaps in states if not signs.lstrip("=").startswith(">")}
    return {signs for signs, gaps in states if not any(gaps) and ("<" in signs or source.statement < sink.statement)}


def directions(program):
    return {
        source.name: [sink.name + signs for sink in program.accesses for signs in vectors(program, source, sink)]
        for source in program.accesses
    }


def carried(program):
    found = [(a.array, signs) for a, b in product(program.accesses, repeat=2) for signs in vectors(program, a, b)]
    return {
        loop.index: [array for array, signs in found if signs.startswith("=" * depth + "<")]
        for depth, loop in enumerate(program.loops)
    }


serve(independent, directions, carried)
