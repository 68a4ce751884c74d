"""Generated documents, shaped like the ones that agents write."""


def plan(tasks, *, details=0, per_phase=100, done=0.5, logged=False):
    lines = ["# Devloop Plan: Benchmark", "", "**Updated**: 2026-03-01 09:00", "**Status**: Active"]
    for index in range(tasks):
        phase, number = divmod(index, per_phase)
        if not number:
            lines += ["", f"## Phase {phase + 1}: Batch {phase + 1}", ""]
        marker = "x" if index < tasks * done else " "
        depends = f" [depends:{phase + 1}.{number}]" if number % 3 == 1 else ""
        lines.append(f"- [{marker}] Task {phase + 1}.{number + 1}: Prepare order {index} for delivery{depends}")
        lines += [f"  - Check `orders/{index}.py` against the **price list**, step {step}" for step in range(details)]
    lines += ["", "## Progress Log", "", "- 2026-03-01 09:00: Plan created"]
    for index in range(int(tasks * done) if logged else 0):
        phase, number = divmod(index, per_phase)
        lines.append(f"- 2026-03-01 09:00: Completed Task {phase + 1}.{number + 1} - Prepare order {index}")
    return "\n".join([*lines, ""])


def kiro_tasks(count):
    lines = ["# Implementation Plan", "", "## Overview", "", "Deliver orders.", "", "## Tasks", ""]
    for n in range(count):
        lines.append(f"- [{'x' if n < count / 2 else ' '}] {n + 1}. Prepare order {n} for delivery")
        lines += [f"  - Check `orders/{n}.py` against the **price list**, step {step}" for step in range(11)]
        lines += [f"  - Verify: `pytest tests/test_{n}.py`", f"  - _Requirements: {n // 3 + 1}.1-{n // 3 + 1}.6, 1.1_"]
    return "\n".join([*lines, ""])


def kiro_requirements(count):
    story = "**User Story:** As a baker, I want each order checked, so that none is lost.\n\n#### Acceptance Criteria\n"
    criteria = "".join(f"\n{n}. WHEN an order comes in THEN the system SHALL check line {n} of it" for n in range(1, 7))
    return "# Requirements\n" + "".join(f"\n### Requirement {n + 1}\n\n{story}{criteria}\n" for n in range(count))


def steps(count):
    """A batch for a plan with ten times as many tasks: a run of adds, a run of marks, an edit and a move."""
    phases = count // 10
    adds = [{"op": "add", "title": f"New {n}", "phase": n % phases + 1, "depends": "1.1"} for n in range(count // 2)]
    marks = [{"op": "done", "tasks": f"{phases - n // 10}.{n % 10 * 3 + 1}"} for n in range(count // 2)]
    return [*adds, *marks, {"op": "edit", "task": "9.2", "title": "New"}, {"op": "move", "tasks": "9.3", "phase": 8}]


def work(entries):
    paragraph = "The `orders` queue was **drained** before the [cutover](notes.md), and nothing was lost.\n"
    code = "```python\n" + "total = sum(order.price for order in orders)\n" * 20 + "```\n"
    body = f"#### Notes\n\n{paragraph * 2}\n{f'- {paragraph}' * 5}\n{code}\n" * 5
    head = "# Work Log\n\n## Current Understanding\n\n<next_action>\nPrice the rye\n</next_action>\n\n## Session Log\n"
    return head + "".join(
        f"\n### [LOG-{n:03}] - [EXEC] - Step {n} - Task: SHOP-{n % 7}\n**Timestamp:** 2026-03-01 09:00\n\n{body}---\n"
        for n in range(1, entries + 1)
    )


def at_the_limits():
    """Plans just under the limit on tasks, on size, or both. The first task of each is 0.1, and open."""
    head = "# Limits\n\n**Updated**: 2026-03-01 09:00\n\n## Phase 0\n\n- [ ] Task 0.1: Start\n"
    log, entry = "\n## Progress Log\n\n", "- 2026-03-01 09:00: Completed Task 1.{n} - "
    shapes = {
        "short tasks": ("- [ ] a\n", 199_990),
        "tasks with a detail": (f"- [ ] Task 1.{{n}}: {'Order ' * 8}[depends:0.1]\n  - {'Check ' * 12}\n\n", 199_990),
        "100 tasks, many details": ("- [ ] Task 1.{n}: Order\n" + "  - Check the price list\n" * 13_000, 100),
        "a long log": (f"{entry}{'Order ' * 19}\n", 199_990),
        "many headings": ("\n## Phase {n}: Batch\n", 199_990),
        "short tasks with emoji": ("- [ ] 1.{n} 🎉 Order it [depends:0.1]\n  - 🎉 Check it\n\n", 199_990),
        "long tasks with emoji": (f"- [ ] 1.{{n}} 🎉 {'Order ' * 60}[depends:0.1]\n  - 🎉 {'Check ' * 42}\n\n", 49_990),
    }
    for name, (block, count) in shapes.items():
        blocks = "".join(block.format(n=n) for n in range(1, count + 1))
        yield name, head + (log + blocks if name == "a long log" else f"{blocks}{log}{entry.format(n=0)}Plan\n")
