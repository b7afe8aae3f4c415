"""Builds the orders from the outside in, dropping each vector once a loop carries it. It breaks ties the other way."""

from ir import serve


def grown(left, vectors):
    if not left:
        yield []
    for depth, index in left.items():
        if all(vector[depth] != ">" for vector in vectors):
            rest = {other: name for other, name in left.items() if other != depth}
            for inner in grown(rest, [vector for vector in vectors if vector[depth] == "="]):
                yield [index, *inner]


def orders(program):
    return list(grown({depth: loop.index for depth, loop in enumerate(program.loops)}, program.vectors))


def legal_orders(program):
    return {loop.index: ["".join(it) for it in orders(program) if it[0] == loop.index] for loop in program.loops}


def costs(program):
    found = {loop.index: 0 for loop in program.loops}
    for access in program.accesses:
        for depth, loop in enumerate(program.loops):
            stride = sum(abs(it.coefficients[depth]) * 100**nth for nth, it in enumerate(access.subscripts))
            found[loop.index] += min(stride, 8)
    return found


def best_order(program):
    cost, left = costs(program), orders(program)
    for place in reversed(range(len(program.loops))):
        least = min(cost[order[place]] for order in left)
        left = [order for order in left if cost[order[place]] == least]
    return {index: left[-1].index(index) + 1 for index in cost}


serve(legal_orders, costs, best_order)
