import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]


def test_the_example_runs_and_shows_its_results(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "examples" / "own-rule.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    # Starting workers for six people costs more than they save.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.data for cell in cells for output in cell.outputs if output.output_type == "execute_result"]
    assert "image/png" in shown[0]
    assert "<img" in shown[-2]["text/html"]
    assert "d2 − WIAM" in shown[-1]["text/html"]
