import re
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, fixture, git, numbered_plan

import planctl
from planctl.dialects import every_dialect
from planctl.report.cards import cards_of

HOSTILE = (
    "<script>x</script> <img src=x onerror=y> [a](javascript:x) [b](JaVa&#83;cript:x) [c](<java\tscript:x>) "
    "[d](data:text/html,x) <javascript:a@b> [e](//example.com) ![f](https://example.com/f.png) "
    '[g](notes.md "x\\" onclick=\\"y") [h](mailto:shop@example.com)'
)


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_page(cli, plan, project, golden):
    cli("report -o plan.html")
    page = (project / "plan.html").read_text()
    golden("report.html", re.sub(r"(?s)<style>.*</style>", "<style></style>", page))
    targets = {f"#{attributes.get('id')}" for _, attributes in elements(page)}
    assert {a["href"] for tag, a in elements(page) if tag == "a" and a["href"][0] == "#"} <= targets
    assert "prefers-color-scheme: dark" in page


def test_text_stays_text_and_nothing_is_fetched():
    text = (
        '# {0}\n**Key**: {0}\n## Phase 1: {0}\n- [ ] 1.1 {0} [owner:<i>]\n  - {0}\n## Notes\n{0}\n\n```"><i>\nx\n```\n'
    )
    found = elements(planctl.render_report(planctl.parse(text.format(HOSTILE) + f"## Progress Log\n- {HOSTILE}\n")))
    assert not {tag for tag, _ in found} & {"script", "img", "i", "link", "iframe"}
    assert not [name for _, attributes in found for name in attributes if name.startswith("on") or name == "src"]
    links = {attributes["href"] for tag, attributes in found if tag == "a"}
    assert links == {"#line-4", "https://example.com/f.png", "notes.md", "mailto:shop@example.com"}


def test_the_report_never_replaces_the_plan(cli, plan):
    cli("report -o", plan, code=2)
    assert planctl.load(plan).tasks


def test_the_plans_own_links_work():
    page = planctl.render_report(
        planctl.parse("## A\n[mill][m], [notes](#some-notes)\n## Some Notes\nx\n\n[M]: mill.md\n")
    )
    assert '<a href="mill.md">mill</a>' in page and '<section id="some-notes">' in page


def test_control_characters_are_replaced():
    text = "# {0}\r\n**Key**: {0}\r\n## Phase 1: {0}\r\n- [ ] 1.1 {0} [k:{0}]\r\n  - {0}\r\n\r\n```\r\n{0}\r\n```\r\n"
    page = planctl.render_report(planctl.parse(text.format("a\x1b\x07\x08\x7f\x9b\u202eb")))
    assert page.replace("\n", "").isprintable()
    assert "<title>a" + "\ufffd" * 6 + "b</title>" in page


def drawings(page):
    return [ElementTree.fromstring(svg) for svg in re.findall(r"(?s)<svg.*?</svg>", page)]


def drawn(svg, style="node"):
    """The first line of the tooltip of each node of that class."""
    found = [element for element in svg.iter() if {"node", style} <= set(element.get("class", "").split())]
    return sorted(element.findtext("title").split("\n")[0] for element in found)


def assert_links_lead_somewhere(page):
    ids = [attributes["id"] for _, attributes in elements(page) if "id" in attributes]
    links = {attributes["href"] for tag, attributes in elements(page) if tag == "a"}
    assert len(ids) == len(set(ids)) and {link[1:] for link in links if link[0] == "#"} <= {*ids, "top"}


def test_the_summary_and_the_critical_path(plan):
    page = planctl.render_report(planctl.load())
    summary = re.sub(r"(<[^>]*>| )+", " ", re.search(r'(?s)<ul class="summary">.*?</ul>', page)[0])
    assert "Phase 2: Ordering 1/4 1 ready , 1 in progress" in summary
    wide, narrow = drawings(page)
    assert drawn(wide) == drawn(narrow) and len(drawn(wide)) == 6
    assert drawn(wide, "critical") == ["2.2 Take card payments", "2.4 Send receipts", "3.3 Open the shop"]
    assert drawn(wide, "is-problem") == ["3.1 Print the window poster"]
    assert len(wide.findall(".//g[@class='edge critical']")) == 2


def test_text_stays_text_in_the_drawing():
    title = '</title></text></svg><script>x</script> &amp; "]]>'
    text = f"## Phase 1: {title}\n- [~] 1.1 `{title}` [owner:<i>]\n## Phase 2\n- [ ] 2.1 b [depends:phase:1,<i>]\n"
    page = planctl.render_report(planctl.parse(text))
    assert drawn(drawings(page)[0]) == [f"1.1 {title}", "2.1 b", "<i>", f"End of Phase 1: {title}"]
    assert not {tag for tag, _ in elements(page)} & {"script", "i"}


@given(st.lists(st.lists(st.integers(1, 16), max_size=3), min_size=1, max_size=15).filter(any))
def test_any_graph_is_drawn_whole_and_no_cards_overlap(depends):
    names = [",".join(f"1.{n}" for n in own) for own in depends]
    plan = planctl.parse(numbered_plan(len(names), lambda n: f" [depends:{names[n - 1]}]" * bool(names[n - 1])))
    graph, (wide, narrow) = plan.graph(), drawings(planctl.render_report(plan))
    for svg in (wide, narrow):
        assert len(drawn(svg)) == len(graph.nodes)
        boxes = []
        for part in svg:
            left, top = map(int, re.findall(r"-?\d+", part.get("transform")))
            for x, y, width, height in (
                [int(r.get(k)) for k in ("x", "y", "width", "height")] for r in part.findall("rect")
            ):
                boxes.append((left + x, top + y, left + x + width, top + y + height))
        x, y, width, height = map(int, svg.get("viewBox").split())
        assert all(x <= box[0] and y <= box[1] and box[2] <= x + width and box[3] <= y + height for box in boxes)
        assert all(a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1] for a, b in combinations(boxes, 2))

    cards, arrows = cards_of(graph)
    ends = [(cards[arrow.first], cards[arrow.then])[:: -1 if arrow.backward else 1] for arrow in arrows]
    shown = {(first.ref, then.ref) for firsts, thens in ends for first in firsts for then in thens}
    real = {edge[:2] for edge in graph.edges}
    assert shown <= real and reached(shown) == reached(real)


def reached(pairs):
    more = pairs | {(a, d) for a, b in pairs for c, d in pairs if b == c}
    return pairs if more == pairs else reached(more)


def test_cycles_and_missing_dependencies_are_named():
    page = planctl.render_report(planctl.parse("- [ ] 1.1 a [depends:1.2]\n- [ ] 1.2 b [depends:1.1,9.9]\n"))
    assert "1.2</a>: in a cycle" in page and "9.9: found nowhere" in page and "2 held up" in page
    assert len(drawings(page)[0].findall(".//g[@class='edge cycle']")) == 2


@pytest.mark.parametrize(("count", "is_drawn"), [(400, True), (401, False)])
def test_a_large_graph_gives_way_to_a_note(count, is_drawn):
    page = planctl.render_report(planctl.parse(numbered_plan(count, lambda n: f" [depends:1.{n - 1}]" * (n > 1))))
    assert ("<svg" in page, "it is not drawn" in page, "Critical path" in page) == (is_drawn, not is_drawn, True)


def test_with_no_edges_there_is_nothing_to_draw():
    assert "No open task waits on another" in planctl.render_report(planctl.parse("- [ ] a\n"))
    assert "Dependencies" not in planctl.render_report(planctl.parse("- [x] a\n"))


@pytest.mark.parametrize("dialect", [dialect.name for dialect in every_dialect()])
def test_every_dialect(dialect):
    plan = planctl.load(FIXTURES / "dialects" / f"{dialect}.md", dialect=dialect)
    page, graph = planctl.render_report(plan), plan.graph()
    assert [len(drawn(svg)) for svg in drawings(page)] == [len(graph.nodes)] * 2 * bool(graph.edges)
    assert_links_lead_somewhere(page)


def test_all_plans(cli, plan, project):
    git("init", "-q")
    (project / "PLAN.md").write_text(fixture("plans/bakery.md") + '\n[Up](#overview) `<a href="#x">`\n')
    (project / "docs").mkdir()
    (project / "docs" / "PLAN.md").write_bytes(b"\0")
    assert "docs/PLAN.md" in cli("report --all -o all.html").err
    page = (project / "all.html").read_text()
    assert page == planctl.render_report(planctl.find_plans())
    assert (page.count("<article"), page.count("Cannot be read"), len(drawings(page))) == (2, 1, 4)
    assert '<a href="#plan-2-overview">Up</a>' in page and "plan-2-x" not in page
    assert_links_lead_somewhere(page)
    (project / "link.html").symlink_to("PLAN.md")
    for line in ("-o link.html", "-f PLAN.md", "--dialect kiro", "--if-revision abc"):
        assert cli(f"report --all --json {line}", code=2).json["error"] == "usage"


def test_all_of_no_plans(cli):
    assert cli("report --all --json", code=2).json["error"] == "no_plan"


def test_a_complete_plan_says_what_it_leaves_out(cli, project):
    (project / "PLAN.md").write_text("- [x] Dig\n- [-] Sow\n\n## Acceptance Criteria\n- [ ] It grows\n")
    cli("report --all -o all.html")
    page = (project / "all.html").read_text()
    assert "1 of 1 plan complete, 1 of them with skipped, optional or uncounted work" in page
    assert "the plan is complete, but for 1 skipped task and 1 open criterion" in page
