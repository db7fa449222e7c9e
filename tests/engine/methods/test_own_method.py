"""`examples/own-method` as another package: found by its entry point, and then everywhere, with no edit to faceviz.

Methods are found once in a process, so the checks are in `with_own_method.py`, and run in a process that has it.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples" / "own-method"
METHOD = """
import faceviz

class Mine(faceviz.Method):
    key, title = "mine", "Mine"
    def describe(self, trained, face): return face.crops[faceviz.Crop()]
    def score(self, trained, galleries, probe): return 0
"""


def installed(folder, entry_points):
    """The environment of a process for which the folder holds a package, as pip would leave it."""
    (record := folder / "package-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: package\nVersion: 1.0\n")
    lines = (f"{name} = {value}\n" for name, value in entry_points.items())
    (record / "entry_points.txt").write_text("[faceviz.methods]\n" + "".join(lines))
    return os.environ | {"PYTHONPATH": str(folder)}


def test_the_example_appears_everywhere_and_is_missed_when_it_is_gone(tmp_path, heads, faceviz_command):
    shutil.copy(EXAMPLE / "faceviz_colours.py", tmp_path)
    points = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["faceviz.methods"]
    checks = [sys.executable, "-m", "pytest", "-q", Path(__file__).parents[2] / "gui" / "with_own_method.py"]
    environment = installed(tmp_path, points) | {"KEEP_IN": str(tmp_path)}
    done = subprocess.run(checks, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout

    without = faceviz_command("compare", heads.front, heads.turned, "--model", tmp_path / "model.npz")
    assert without.status == 0 and "Colours" not in without.out
    assert "the method 'colours', which is not installed" in without.err
    rerun = faceviz_command("evaluate", "recipe", tmp_path / "report" / "recipe.json", "--jobs", 1)
    assert rerun.status == 0 and "The method colours is version none" in rerun.err


def test_a_method_that_breaks_the_contract_is_left_out_with_the_reason(tmp_path):
    faults = {
        "it lacks title and score": METHOD.replace("def score", "def other").replace("key, title", "key, name"),
        "the name 'name' is taken": METHOD.replace('"mine"', '"name"'),
        "the name 'wiam' is taken": METHOD.replace('"mine"', '"wiam"'),
        "its key must be lower-case": METHOD.replace('"mine"', '"My/own"'),
        "names start with mine_": METHOD + "    settings = [faceviz.Setting('size', 1, '')]",
        "mine size -1: give a whole number": METHOD + "    settings = [faceviz.Setting('mine_size', -1, '')]",
        "give a width and a height from 8": METHOD + "    crops = [faceviz.Crop(9000)]",
        "no subclass of faceviz.Method": "class Mine: ...",
        "ModuleNotFoundError": "import what_is_not_there",
    }
    for number, code in enumerate(faults.values()):
        (tmp_path / f"method_{number}.py").write_text(code)
    environment = installed(tmp_path, {f"m{n}": f"method_{n}:Mine" for n in range(len(faults))})
    command = [sys.executable, "-m", "faceviz", "train", "--mine-size", "3"]
    lines = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8").stderr.splitlines()
    lines = [line for line in lines if "is left out" in line]
    assert [reason in line for reason, line in zip(faults, lines, strict=True)] == [True] * len(faults), lines
