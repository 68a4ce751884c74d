"""How a dialect's own tool chooses among its plans."""

from __future__ import annotations

from typing import NamedTuple


class Pointer(NamedTuple):
    """The fields are in the order in which the tool tries them. Paths are from the project's folder."""

    plan: str  # the plan's path, given the value of the variable or the file
    folders: tuple[str, ...]  # a project that uses the tool has one of these
    project_variable: str = ""  # names the project, in place of the current folder
    subfolder_variable: str = ""  # names a folder in the first of `folders`, which takes that one's place
    variable: str = ""
    variable_must_exist: bool = True  # or else the tool passes over a variable that names nothing
    session_folder: str = ""  # in the temporary folder; it has a file like `file` for each terminal or agent
    session_variables: tuple[str, ...] = ()  # the first that is set names that file
    file: str = ""
    key: str = ""  # if the file is JSON, and so holds a path; or else its text is a folder's name
    branch_variable: str = ""  # stands for the branch's name
    branch_folder: str = ""  # where a plan's folder is named as its branch is
    takes_newest: bool = False  # the last resort is the folder that changed last

    @property
    def file_name(self) -> str:
        return self.plan.rpartition("/")[2]
