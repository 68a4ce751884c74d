"""A file of JSON or YAML that an operation takes its arguments from."""

import re
from collections.abc import Callable
from pathlib import Path

from planctl.model.errors import located
from planctl.model.text import BOM
from planctl.operations import Context
from planctl.parsers import json_text
from planctl.project.active import plan_path


def read_data(context: Context, name: str, floats: Callable[[str], object] | None = None) -> tuple[object, Path | None]:
    decoded, path = context.read(name, plan_path, "no_file")
    source = decoded.text.removeprefix(BOM)
    if name.lower().endswith(".json") or re.match(r'\s*(?:\[\s*)?\{\s*"', source):
        return json_text.read_value(source, path, floats), path
    from planctl.parsers.yaml_text import read_yaml

    with located(path):
        return read_yaml(source, nulls=True)[0], path
