from collections import defaultdict
from itertools import permutations

from ir import Access, Program, serve


def orders(program: Program) -> list[tuple[int, ...]]:
    def breaks(order: tuple[int, ...], vector: str) -> bool:
        return "".join(vector[depth] for depth in order).lstrip("=").startswith(">")

    every = permutations(range(len(program.loops)))
    return [order for order in every if not any(breaks(order, vector) for vector in program.vectors)]


def legal_orders(program: Program) -> dict[str, set[str]]:
    found = defaultdict(set)
    for order in orders(program):
        indices = [program.loops[depth].index for depth in order]
        found[indices[0]].add("".join(indices))
    return found


def lines(access: Access, depth: int) -> int:
    down, *across = (subscript.coefficients[depth] for subscript in access.subscripts)
    return 8 if any(across) else min(abs(down), 8)


def costs(program: Program) -> dict[str, int]:
    return {loop.index: sum(lines(it, depth) for it in program.accesses) for depth, loop in enumerate(program.loops)}


def best_order(program: Program) -> dict[str, int]:
    cost = list(costs(program).values())
    best = min(orders(program), key=lambda order: [cost[depth] for depth in reversed(order)])
    return {program.loops[depth].index: place for place, depth in enumerate(best, 1)}


serve(legal_orders, costs, best_order)
