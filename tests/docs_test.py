"""The manual is held to the product."""

import importlib
import re
import shlex
import shutil
from pathlib import Path
from unittest import mock

import pytest
from pydantic import BaseModel

from gazerig.cli.main import COMMANDS, main
from gazerig.experiment import Session
from gazerig.experiment.settings import ProtocolSettings, Texts
from gazerig.protocols import load_protocol, run_pilot
from gazerig.session import Rig, load_rig, load_session
from gazerig.session.schema import TABLES

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path for path in [*ROOT.glob("*.md"), *sorted(ROOT.joinpath("docs").glob("*.md"))]
}


def text(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", text(page))


@pytest.fixture(scope="module")
def pilots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pilot")
    for name in ("views3d", "textures"):
        run_pilot(name, participants=4, trials=8, out=folder / name)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, pilots, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(pilots, "pilot")
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {"__name__": "example"})


def test_commands_parse():
    lines = "\n".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    commands = [shlex.split(line, comments=True) for line in lines.splitlines()]
    commands = [words[1:] for words in commands if words[:1] == ["gazerig"]]
    assert len(commands) > 20
    for words in commands:
        module = next(it for name, (it, _) in COMMANDS.items() if " ".join(words).startswith(name))
        with mock.patch(f"gazerig.cli.{module}.run", return_value=0):
            assert main(words) == 0, words


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]


def test_the_readme_lists_every_page():
    assert not [
        it.name for it in ROOT.glob("docs/*.md") if f"docs/{it.name}" not in text("README.md")
    ]


def test_the_file_format_page_has_every_column_and_attribute(pilots):
    sections = dict(re.findall(r"(?ms)^## /(\w+)\n(.*?)(?=^## )", text("file-format.md")))
    sections["trials"] += sections["plan"]
    for name, columns in TABLES.items():
        listed = re.findall(r"(?m)^\| `(\w+)` \| (\w+) \|.*\| (.*) \|$", sections[name])
        assert set(listed) == {(key, it.dtype, it.meaning) for key, it in columns.items()}
    attrs = load_session(pilots / "views3d/sim01_views3d.h5").attrs
    assert not [name for name in attrs if f"`{name}`" not in text("file-format.md")]


def keys(model, prefix=""):
    for name, field in model.model_fields.items():
        inner = field.annotation
        nested = type(inner) is type(BaseModel) and inner is not Texts
        yield from keys(inner, f"{name}.") if nested else [prefix + name]


@pytest.mark.parametrize(
    ("page", "model"), [("protocols.md", ProtocolSettings), ("trackers.md", Rig)]
)
def test_every_setting_is_listed(page, model):
    assert not [key for key in keys(model) if f"`{key}`" not in text(page)]


def test_yaml_examples_load(tmp_path):
    for page, load in (("protocols.md", load_protocol), ("trackers.md", load_rig)):
        (tmp_path / "example.yaml").write_text(blocks(page, "yaml")[0], "utf-8")
        assert load(tmp_path / "example.yaml")


def test_the_listed_functions_exist():
    rows = re.findall(r"\| `(gazerig\.[\w.]+)` \| (.*) \|", text("python-api.md"))
    names = [(module, name) for module, cell in rows for name in re.findall(r"`(\w+)`", cell)]
    assert len(names) > len(COMMANDS)
    for module, name in names:
        assert getattr(importlib.import_module(module), name).__doc__
    verbs = {name for name in vars(Session) if not name.startswith("_")} - {"finish"}
    assert not [verb for verb in verbs if f"`{verb}" not in text("protocols.md")]
