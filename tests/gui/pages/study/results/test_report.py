"""Saving a study's report from the window."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from faceviz.workflows.study.settings import Study
from tests.gui.pages.study.results.conftest import score_file


def test_the_report_has_faces_only_when_ticked(her, monkeypatch, tmp_path):
    written = []
    monkeypatch.setattr(
        "faceviz.figures.report.folder.write_report", lambda *args, with_faces: written.append(with_faces)
    )
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    her.do(her.view.export.start)
    her.view.faces_box.click()
    her.do(her.view.export.start)
    assert written == [False, True]
    assert her.window.footer.message.text() == f"Saved the report in {tmp_path}, with faces."
    her.show(replace(her.state.point.evaluation, study=Study(Path("another set"))), her.summary)
    assert not her.view.faces_box.isChecked()


def test_a_report_leaves_someones_table_alone_unless_they_say_so(her, monkeypatch, tmp_path):
    (tmp_path / "table.tex").write_text("mine")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr("faceviz.gui.widgets.file_dialogs.ask", lambda *_: "Cancel")
    her.do(her.view.export.start)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"table.tex": "mine"}
    assert not her.view.export.status


def test_a_report_is_written_or_its_failure_shown(her, tmp_path):
    source = tmp_path / "scores.csv"
    source.write_text("")
    her.show(replace(score_file([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1]), study=Study(source, is_scores=True)))
    for folder in (tmp_path / "report", source):
        her.view.export.write_to(folder)
        her.wait()
    assert "25.0" in next((tmp_path / "report").glob("*.html")).read_text(encoding="utf-8")
    assert "scores.csv" in her.page.notices.toPlainText()
    assert her.view.export.start.isEnabled()
