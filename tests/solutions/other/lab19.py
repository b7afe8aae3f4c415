"""One sweep with a table of who last touched what, and a scheduler that jumps over the idle cycles."""

from functools import cache

from flow import statements
from ir import Program, serve

SLOW = {"load": 3, "*": 3}


def successors(program: Program) -> dict[int, dict[int, int]]:
    found = {each.line: {} for each in statements(program)}
    writer, readers = {}, {}
    for each in statements(program):
        reads = each.uses() + ["the memory"] * (each.op == "load")
        written = "the memory" if each.op == "store" else each.dest
        for line in readers.pop(written, []) + [it.line for it in [writer.get(written)] if it]:
            found[line][each.line] = 1
        for name in reads:
            if name in writer:
                found[writer[name].line][each.line] = SLOW.get(writer[name].op, 1)
            if name != written:
                readers.setdefault(name, []).append(each.line)
        writer[written] = each
    return found


def dependences(program: Program) -> dict[int, set[int]]:
    return {line: set(onward) for line, onward in successors(program).items()}


def priorities(program: Program) -> dict[int, int]:
    graph, code = successors(program), statements(program)

    @cache
    def longest(line: int) -> int:
        return max([SLOW.get(code[line - 1].op, 1)] + [delay + longest(to) for to, delay in graph[line].items()])

    return {line: longest(line) for line in graph}


def schedule(program: Program) -> dict[int, int]:
    graph, priority = successors(program), priorities(program)
    earliest, issued, now = dict.fromkeys(graph, 1), {}, 1
    while earliest:
        free = [line for line in earliest if all(line not in graph[other] for other in earliest)]
        line = min(free, key=lambda line: (max(earliest[line], now), -priority[line], line))
        issued[line] = max(earliest.pop(line), now)
        now = issued[line] + 1
        for to, delay in graph[line].items():
            earliest[to] = max(earliest[to], issued[line] + delay)
    return issued


serve(dependences, priorities, schedule)
