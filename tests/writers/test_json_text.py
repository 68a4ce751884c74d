"""JSON files keep every byte that an edit is not about."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planctl.parsers.json_text import read_object
from planctl.writers.json_text import write_object


@pytest.mark.parametrize(
    ("old", "change", "new"),
    [
        ('{"a":1.50,"b":"\\u00e9\\/"}', lambda v: v.update(c=[1, 2]), '{"a":1.50,"b":"\\u00e9\\/","c":[1,2]}'),
        ('{ "a": 1E2 }\n\n', lambda v: v.update(b={"c": 1}), '{ "a": 1E2, "b": {"c": 1} }\n\n'),
        ('{"a": 1.50, "b": -0, "c": 3}', lambda v: v.pop("a"), '{"b": -0, "c": 3}'),
        ('{"a": [1.10,2.20,  3.30]}', lambda v: v["a"].pop(1), '{"a": [1.10,  3.30]}'),
        ('{"a": [1.10, 2.20]}', lambda v: v["a"].insert(0, 0), '{"a": [0, 1.10, 2.20]}'),
        ('{"a": [{"b": 1.0e0, "c": 1}]}', lambda v: v["a"][0].update(c=True), '{"a": [{"b": 1.0e0, "c": true}]}'),
        (
            '\ufeff{\r\n\t"a" : [],\r\n\r\n\t"b" : [1,2]\r\n}',
            lambda v: v["a"].append({"c": "é"}),
            '\ufeff{\r\n\t"a" : [\r\n\t\t{\r\n\t\t\t"c" : "é"\r\n\t\t}\r\n\t],\r\n\r\n\t"b" : [1,2]\r\n}',
        ),
        ("{}\n", lambda v: v.update(a=1), '{\n  "a": 1\n}\n'),
    ],
)
def test_only_the_change_is_written(old, change, new):
    value = read_object(old, None)
    change(value)
    assert write_object(value, old) == new


keys = st.sampled_from(["a", "b", '":', "{", "\n"])
values = st.recursive(
    st.sampled_from([None, True, 1, 1.0, "", "],"]) | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(keys, values)


@given(objects, objects, st.sampled_from([None, 0, 4, "\t"]), st.sampled_from([(",", ":"), (" , ", " : "), None]))
def test_any_change_reads_back(old, new, indent, separators):
    text = json.dumps(old, indent=indent, separators=separators)
    assert write_object(old, text) == text
    assert json.dumps(json.loads(write_object(new, text)), sort_keys=True) == json.dumps(new, sort_keys=True)


def test_a_prototypes_numbers_are_not_rewritten(cli, project):
    cli("proto init shop")
    state = project / ".claude" / "prototypes" / "shop" / "state.json"
    extra = '"price": 1.50, "exact": [0.12345678901234567890123,1e3], "name": "\\u00e9",'
    before = state.read_text().replace("{", "{" + extra, 1)
    state.write_text(before)
    cli("proto progress shop --files-created 3")
    assert state.read_text() == before.replace('"files_created": 0', '"files_created": 3') != before


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("comment", [" // why, and how", " /* why */", "  /* a */ // b"])
def test_a_comment_stays_on_its_line_as_members_come_and_go(comment, newline):
    def text(*rest):
        later = ",\n".join(f'  "{key}": 2' for key in rest)
        return (f'{{\n  "a": 1,{comment}\n{later}\n}}\n' if rest else f'{{\n  "a": 1{comment}\n}}\n').replace(
            "\n", newline
        )

    assert write_object({"a": 1, "b": 2}, text()) == text("b")
    assert write_object({"a": 3}, text()) == text().replace("1", "3")
    assert write_object({"a": 1}, text("b")) == text()
    assert write_object({"a": 1, "c": 2}, text("b", "c")) == text("c")
