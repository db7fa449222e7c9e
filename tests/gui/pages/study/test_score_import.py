"""Several systems' scores in the window, and correcting what their columns were taken for."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from faceviz.storage import cache
from faceviz.storage.workspaces.contents import SavedPair, Workspace
from faceviz.workflows.workspace import load_workspace, restored_study, save_workspace, saved_study


@pytest.fixture
def page(user):
    user.window.show_page("study")
    return user.page


def written(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    return [folder / f"{name}.txt" for name in texts]


def test_dropped_systems_and_their_trial_list_are_compared_and_saved(user, page, tmp_path):
    files = written(
        tmp_path,
        one="a b 0.9\na c 0.1\nd e 0.8\nd f 0.2\n",
        trials="d f nontarget\nd e target\na c nontarget\na b target\n",
        two="d f 0.7\nd e 0.3\na c 0.1\na b 0.9\n",
        three="a b 0.9\na c 0.1\nd e 0.8\nd f 0.2\n",
    )
    page.sources.receive(files)
    user.wait()
    assert {row.method: row.eer for row in page.controller.summary.rows} == {"one": 0, "two": 0.5, "three": 0}
    user.do(page.results.lists["fixed"])
    assert page.results.trials._tile_at(0).names == ("d", "e")
    study = page.controller.study
    save_workspace(tmp_path / "w.faceviz", Workspace(SavedPair(), saved_study(study, None, True, {}), "study"))
    assert restored_study(load_workspace(tmp_path / "w.faceviz").study) == study


def test_unclear_columns_are_asked_for_and_can_be_corrected(user, page, tmp_path):
    dialog = page.sources.columns_dialog
    page.sources.receive(written(tmp_path, mine="1 0 0.9 7\n0 1 0.1 9\n1 1 0.8 6\n0 0 0.2 8\n"))
    user.qtbot.waitUntil(dialog.isVisible)
    assert "any of the columns 1, 2" in dialog.understood.text()
    dialog.label.setCurrentIndex(dialog.label.findData("1"))
    dialog.accept()
    user.wait()
    assert page.controller.summary.rows[0].eer == 0
    user.do(page.sources.columns)
    assert "label from column 1, score from column 3; 2 genuine, 2 impostor" in dialog.understood.text()
    dialog.values.item(3).setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    user.wait()
    assert page.controller.summary.rows[0].eer == 1


def test_a_menu_entry_clears_the_cache(user):
    cache.write_entry(cache.entry_path("key"), np.zeros(9))
    user.do(next(entry for entry in user.window._menus.always.help if entry and entry.text() == "Clear the cache"))
    assert cache.size() == 0
