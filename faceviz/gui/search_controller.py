"""The gallery that the pair's probe is searched in, and the jobs that follow. It loads its workflows when they run."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from faceviz.gui.pair.controller import PairController
from faceviz.gui.widgets.notice_board import describe
from faceviz.progress import Progress

if TYPE_CHECKING:
    from faceviz.workflows.search.gallery import Gallery
    from faceviz.workflows.search.ranking import Ranking, Search

_PREPARING, _RANKING = "gallery of people", "search"


class SearchController(QObject):
    """`task` is "prepare", "rank" or "". `method` is the user's choice, and None leaves it to the model.

    Nothing runs until the page calls `follow`, so a hidden page costs nothing.
    """

    changed = Signal()
    progressed = Signal(str, float)

    def __init__(self, pair: PairController) -> None:
        super().__init__(pair.jobs)
        self.pair, self.jobs = pair, pair.jobs
        self.method: str | None = None
        self.start_from(None)

    @property
    def why_busy(self) -> str:
        return "The gallery is being searched" if self.task else ""

    def start_from(self, source: Path | None) -> None:
        self.jobs.cancel(_PREPARING, _RANKING)
        self.source, self.task, self.error = source, "", ""
        self.gallery: Gallery | None = None
        self._forget_search()
        self._prepared_for: object = None
        self.changed.emit()

    def open(self, source: Path) -> None:
        """Open a gallery, or read the same one again. The last one stays if this one cannot be read."""
        self._prepare(source.absolute(), may_reuse=False)

    def open_example(self) -> None:
        from faceviz.workflows.example_set import example_gallery

        self.task, self.error = "prepare", ""
        self.jobs.submit(_PREPARING, example_gallery, self.open, self._fail, self.progressed.emit)
        self.changed.emit()

    def choose_method(self, method: str | None) -> None:
        self.method = method
        self.changed.emit()

    def follow_training(self, name: str) -> None:
        if self.gallery and self.gallery.model_name == name:
            self.start_from(self.source)

    def follow(self) -> None:
        """Start whatever the gallery, the model, the probe and the method now call for."""
        probe = self.pair.pair.probe
        if self.source is None or self.task == "prepare":
            return
        if self._prepared_for != self._needs:
            self._prepare(self.source, may_reuse=True)
        elif self.gallery and self._ranked_for != (self.gallery, probe, self.method):
            self._rank(self.gallery)

    def cancel(self) -> None:
        self.jobs.cancel(_PREPARING, _RANKING)
        self.task = ""
        self.changed.emit()

    def report(self, error: BaseException) -> None:
        self.error = describe(error)
        self.changed.emit()

    @property
    def _needs(self) -> object:
        """What decides the model."""
        pair = self.pair.pair
        return pair.model_in_use, pair.probe is None or pair.probe.photo.rendered

    def _forget_search(self) -> None:
        self.search: Search | None = None
        self.ranking: Ranking | None = None
        self.warnings: list[str] = []
        self._ranked_for: object = None

    def _fail(self, error: Exception) -> None:
        self.task = ""
        self.report(error)

    def _prepare(self, source: Path, may_reuse: bool) -> None:
        pair, needs, old = self.pair.pair, self._needs, self.gallery

        def work(progress: Progress) -> "Gallery":
            from faceviz.workflows.search.gallery import list_gallery, model_for, prepare_gallery

            data = list_gallery(source)
            model = pair.model_in_use or model_for(data, pair.probe.photo if pair.probe else None)
            return old if old and may_reuse and old.model_name == model else prepare_gallery(data, model, progress)

        def take(gallery: "Gallery") -> None:
            self.source, self.gallery, self._prepared_for, self.task = source, gallery, needs, ""
            self.changed.emit()

        self.jobs.cancel(_RANKING)
        self._ranked_for = None
        if may_reuse:  # Its scores would no longer be those of the other pages. If this fails, it is not tried again.
            self.gallery, self._prepared_for = None, needs
            self._forget_search()
        self.task, self.error = "prepare", ""
        self.jobs.submit(_PREPARING, work, take, self._fail, self.progressed.emit)
        self.changed.emit()

    def _rank(self, gallery: "Gallery") -> None:
        """The chosen method answers first. The others, which the patch rules make slow, follow for the chart."""
        from faceviz.workflows.search import ranking

        probe, old = self.pair.pair.probe, self.search
        method = ranking.chosen_method(
            gallery.model, self.method if self.method in ranking.search_methods(gallery.model) else None
        )
        faces = probe.each_face() if probe else ()
        self._forget_search()
        self._ranked_for, self.task = (gallery, probe, self.method), ""
        self.jobs.cancel(_RANKING)
        if probe and probe.face:
            search = old if old and (old.gallery, old.faces) == (gallery, faces) else ranking.Search(gallery, faces)
            self._rank_by(search, method, ranking.story_methods(gallery.model, method))
        self.changed.emit()

    def _rank_by(self, search: "Search", method: str, later: list[str]) -> None:
        from faceviz.workflows.search.ranking import probe_warnings

        is_first = self.ranking is None

        def work(progress: Progress) -> "tuple[Search, list[str]]":
            ranked = search.ranked_by(method, progress)
            return ranked, list(probe_warnings(ranked.rankings[method])) if is_first else self.warnings

        def take(done: "tuple[Search, list[str]]") -> None:
            self.search, self.warnings = done
            self.ranking, self.task = self.ranking or self.search.rankings[method], ""
            self.changed.emit()
            if waiting := [key for key in later if self.search and key not in self.search.rankings]:
                self._rank_by(done[0], waiting[0], waiting[1:])
                self.changed.emit()

        self.task = "rank"
        self.jobs.submit(_RANKING, work, take, self._fail, self.progressed.emit, is_extra=True)
