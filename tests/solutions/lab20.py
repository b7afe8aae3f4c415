from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import gcd

from ir import Access, Loop, Program, Subscript, serve


def never_equal(one: Subscript, other: Subscript, loops: list[Loop]) -> bool:
    terms = list(zip(one.coefficients + [-count for count in other.coefficients], loops + loops))
    constant, divisor = one.constant - other.constant, 0
    for count, _ in terms:
        divisor = gcd(divisor, count)
    least = constant + sum(min(count * loop.first, count * loop.last) for count, loop in terms)
    most = constant + sum(max(count * loop.first, count * loop.last) for count, loop in terms)
    return (divisor != 0 and constant % divisor != 0) or least > 0 or most < 0


def independent(program: Program) -> dict[str, set[str]]:
    found = defaultdict(set)
    for write, other in product(program.accesses, repeat=2):
        if write.kind != "write" or write.array != other.array:
            continue
        if any(never_equal(a, b, program.loops) for a, b in zip(write.subscripts, other.subscripts)):
            found[write.name].add(other.name)
    return found


def dependences(program: Program) -> Iterator[tuple[Access, Access, str]]:
    touched = defaultdict(list)
    for now in product(*(range(loop.first, loop.last + 1) for loop in program.loops)):
        for sink in program.accesses:
            element = [it.constant + sum(a * b for a, b in zip(it.coefficients, now)) for it in sink.subscripts]
            earlier = touched[(sink.array, *element)]
            for source, then in earlier:
                if "write" in (source.kind, sink.kind) and (then, source.statement) != (now, sink.statement):
                    yield source, sink, "".join("<" if a < b else "=" if a == b else ">" for a, b in zip(then, now))
            earlier.append((sink, now))


def directions(program: Program) -> dict[str, set[str]]:
    found = defaultdict(set)
    for source, sink, signs in dependences(program):
        found[source.name].add(f"{sink.name} {signs}")
    return found


def carried(program: Program) -> dict[str, set[str]]:
    found = defaultdict(set)
    for source, _, signs in dependences(program):
        if "<" in signs:
            found[program.loops[signs.index("<")].index].add(source.array)
    return found


serve(independent, directions, carried)
