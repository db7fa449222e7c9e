"""The Search page: the probe and the gallery at the left, the best matches, and how their ranks change."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from faceviz.engine.methods.registry import LABELS, METHOD_NAMES, mapped_methods
from faceviz.errors import InputError
from faceviz.figures.pair.search_views import rank_chart
from faceviz.figures.theme import Theme
from faceviz.gui.charts.view import ChartView
from faceviz.gui.page import GAP, MARGIN, Entries, Page, PageContext
from faceviz.gui.pages.search.matches import Matches
from faceviz.gui.pair.photo_card import PhotoCard
from faceviz.gui.pair.transfers import local_paths
from faceviz.gui.progress_strip import ProgressStrip
from faceviz.gui.widgets import parts
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, enable
from faceviz.gui.widgets.file_dialogs import ask_for_file, ask_for_folder
from faceviz.gui.widgets.heading import Heading, Headline
from faceviz.gui.widgets.notice_board import NoticeBoard
from faceviz.gui.widgets.parts import above
from faceviz.storage.data_sets.listing import is_photo
from faceviz.workflows.search.ranking import answer, search_methods, story_methods
from faceviz.workflows.wording import counted, printable, spelt_out

_GUIDE = """
<p>Search ranks a gallery's people by their likeness to the probe, which is the same photo as on Compare. Drop a folder
and a photo anywhere on the page. In a plain folder each photo is a person; otherwise a person's best photo counts.</p>
<p><b>The verdict allows for the gallery's size.</b> The best of many strangers looks like a match, so <i>same</i> needs
a score that strangers would reach in at most one such search of twenty. A pair can therefore be <i>same</i> on
Compare and <i>inconclusive</i> here.</p>
<p><b>The adjusted score</b> gives the most reliable method's order. It leaves out what strangers share too, such as
grain or a room, so a poor photo does not rise to the top. Every face of a group photo is searched for.</p>
<p>Click a match to take its score apart. The chart follows each match's rank from method to method.</p>
"""
_NOTICE = "A match is not evidence about a person: someone always ranks first."
_INVITATION = "Drop a folder of faces here: one photo of each person, a folder for each, or a manifest."
_ANSWER_HEIGHT, _SIDE_WIDTH, _MOST_LISTED = 50, 0.17, 200


class SearchPage(Page):
    guide = _GUIDE

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        self.setAcceptDrops(True)
        self.controller = controller = context.search
        probe = context.pair_actions.slots["probe"]
        self.probe, self.answer = PhotoCard(context.pair, "probe", probe.open, probe.reset), Headline(self._words)
        self.matches, self.ranks = Matches(controller), ChartView("Each match's rank by each method")
        self.notices, self.progress = NoticeBoard(), ProgressStrip(controller, "Cancel the search")
        self.method = parts.Choice(self, "Method", controller.choose_method)
        self.open = action(self, "Open a folder to search…", self._ask_for_folder, "Ctrl+G", short="Open a folder…")
        self.manifest = action(self, "Open a manifest to search…", self._ask_for_manifest)
        self.reload = action(self, "Read the gallery again", self._reload, "Ctrl+R", short="Reload")
        self.example = action(self, "Search rendered heads", self._open_example, short="Try rendered heads")
        self.open_match = action(
            self, "Open the selected match", lambda: self.matches.open(self.matches.current), "Ctrl+Return"
        )
        self.explain = action(self, "Explain the selected match", self.matches.explain, "I")
        self.back = action(self, "Better matches", partial(self.matches.turn_page, -1), "PgUp", short="‹ Better")
        self.on = action(self, "Further matches", partial(self.matches.turn_page, 1), "PgDown", short="Further ›")
        self._charted: object = None
        self._lay_out()
        self.entries = Entries(
            file=(self.open, self.manifest, self.example, self.reload, None, probe.open),
            edit=(
                context.pair_actions.undo,
                context.pair_actions.redo,
                None,
                probe.paste,
                None,
                self.progress.cancel,
            ),
            view=(self.method.menu, self.back, self.on, self.open_match, self.explain),
        )
        controller.changed.connect(self._refresh)
        context.pair.changed.connect(self._refresh)
        self.matches.changed.connect(self._show_ranks)

    @property
    def credit(self) -> str:
        return self.context.pair.pair.credit

    @property
    def error(self) -> str:
        return self.controller.error

    def view_state(self) -> dict[str, Any]:
        return {"method": self.controller.method}

    def restore_view(self, state: dict[str, Any]) -> None:
        self.controller.choose_method(state.get("method") if state.get("method") in list(LABELS) else None)

    def set_theme(self, theme: Theme) -> None:
        self.setStyleSheet(parts.style_sheet(theme))
        super().set_theme(theme)

    def fit(self) -> None:
        self.answer.fix_height(_ANSWER_HEIGHT * self.theme.scale)
        self._side.setFixedWidth(round(max(_SIDE_WIDTH * self.width(), 150 * self.theme.scale)))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """A photo is the probe, and anything else the gallery. One of each may come together."""
        paths = local_paths(event.mimeData())
        photos, others = [path for path in paths if is_photo(path)], [path for path in paths if not is_photo(path)]
        if not paths:
            self.context.pair_actions.transfers.receive("probe", event.mimeData())
        elif photos[1:] or others[1:]:
            self.controller.report(InputError(f"{len(paths)} files came at once. Drop one probe, one folder, or both."))
        else:
            for photo in photos:
                self.context.pair.open_file("probe", photo)
            for source in others:
                self.controller.open(source)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        self._gallery_heading, self._match_heading, self._rank_heading = Heading(), Heading(), Heading()
        self._gallery_heading.add_button(self.reload)
        for turn in (self.back, self.on):
            self._match_heading.add_button(turn, "tab")
        offers = parts.row(None, button(self.open, "main"), button(self.example, "offer"), None)
        invitation = parts.paragraph(_INVITATION, "large")
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = above((QWidget(), 1), (invitation, 0), (offers, 0), (QWidget(), 1), gap=14)
        self._found = above((self._match_heading, 0), (self.matches, 1))
        self._middle = QStackedWidget()
        for part in (self._empty, self._found):
            self._middle.addWidget(part)
        self._side = above((Card(self.probe), 1), (Card(self._gallery_heading, self.notices), 1), gap=GAP)
        self.spellings = parts.paragraph()
        self._rank_card = Card(self._rank_heading, above((self.ranks, 1), (self.spellings, 0)))
        cards, top, rows = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self.body)
        for card, share in ((self._side, 0), (Card(self._middle), 69), (self._rank_card, 31)):
            cards.addWidget(card, share)
        self._tools = QStackedWidget()
        self._tools.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._choice = parts.row(None, self.method.button)
        for tool in (self._choice, self.progress):
            self._tools.addWidget(tool)
        top.addWidget(parts.OneLineLabel(_NOTICE, "caution"), 1)
        top.addWidget(self._tools, 1)
        rows.setContentsMargins(MARGIN, GAP - 2, MARGIN, 0)
        rows.addWidget(self.answer)
        rows.addLayout(top)
        rows.addLayout(cards, 1)
        rows.setSpacing(4)
        cards.setSpacing(GAP)

    def _words(self) -> tuple[str, str]:
        controller, probe = self.controller, self.context.pair.pair.probe
        if controller.task == "prepare":
            return "Preparing the gallery…", "Each photo is prepared once and kept, so a cancel loses little."
        if controller.ranking:
            headline, note = map(printable, answer(controller.ranking))
            return headline, note
        if controller.gallery is None:
            again = "Reload goes on with the last gallery." if controller.source else "Nothing leaves this machine."
            return "Who in a gallery is most like the probe?", again
        if probe is None or probe.face is None:
            return "There is no face to look for.", "Drop a probe, or click its five points."
        return "Searching…" if controller.task else "The search did not finish.", ""

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        controller = self.controller
        controller.follow()
        gallery, ranking = controller.gallery, controller.ranking
        self.matches.follow()
        self._middle.setCurrentWidget(self._found if gallery else self._empty)
        self._rank_card.setVisible(gallery is not None)
        self._tools.setCurrentWidget(self.progress if controller.task else self._choice)
        self.method.button.setVisible(ranking is not None)
        self.method.enable("" if ranking else "Open a gallery and a probe first", "The method that ranks the matches")
        if gallery and ranking:
            names = {key: METHOD_NAMES[key] for key in search_methods(gallery.model)}
            self.method.show_choice(names, ranking.method, names[ranking.method])
        enable(self.reload, controller.source is not None, "No gallery is open")
        self._show_gallery()
        self._show_ranks()
        self.answer.refresh()

    def _show_gallery(self) -> None:
        controller, gallery = self.controller, self.controller.gallery
        self._gallery_heading.show_words(
            "Gallery", printable(controller.source.name) if controller.source else "None yet"
        )
        errors = [*controller.error.splitlines(), *self.context.pair.error.splitlines()]
        if gallery is None:
            self.notices.show_notices(errors, [], [])
            return
        size = f"{counted(len(gallery.entries), 'photo')} of {counted(gallery.head_count, 'person', 'people')}"
        skipped = [f"Skipped {path}: {reason}" for path, reason in gallery.skipped[:_MOST_LISTED]]
        facts = [f"{size}; {len(gallery.skipped):,} skipped." if skipped else f"{size}."]
        self.notices.show_notices(errors, facts, [*controller.warnings, *gallery.warnings, *skipped])

    def _show_ranks(self) -> None:
        search, ranking, matches = self.controller.search, self.controller.ranking, self.matches
        enable(self.back, matches.first > 0, "These are the best")
        enable(self.on, matches.has_more, "There are no more")
        for entry in (self.open_match, self.explain):
            enable(entry, bool(matches.matches), "There is no match yet")
        if search is None or ranking is None or not matches.matches:
            self._match_heading.show_words("Best matches")
            self._rank_heading.show_words("Rank by method")
            self._charted = None
            self.ranks.show_chart(None)
            self.spellings.clear()
            return
        maps = "Beside each face is the probe's patch posterior for it. " * bool(LABELS[ranking.method].rule)
        maps += "Beside each face is its own map: blue raises the score. " * (ranking.method in mapped_methods())
        self._match_heading.show_words("Best matches", f"{maps}Click one to see why")
        self._rank_heading.show_words("Rank by method", printable(matches.matches[matches.current].person))
        methods = story_methods(search.gallery.model, ranking.method)
        if (shown := (search, methods, matches.first, matches.current, ranking)) != self._charted:
            self._charted = shown
            chart = rank_chart(search, methods, matches.matches, matches.current)
            self.ranks.show_chart(chart)
            self.spellings.setText(spelt_out((name for _, name in chart.x.ticks or ()), "\n"))

    def _ask_for_folder(self) -> None:
        if folder := ask_for_folder(self, "Choose a folder of faces"):
            self.controller.open(folder)

    def _ask_for_manifest(self) -> None:
        if file := ask_for_file(self, "Choose a manifest"):
            self.controller.open(file)

    def _reload(self) -> None:
        if self.controller.source:
            self.controller.open(self.controller.source)

    def _open_example(self) -> None:
        self.context.pair.open_example(genuine=True, rendered=True, first=True)
        self.controller.open_example()
