"""The selected pose as a search: how often the right person is among the best k."""

import numpy as np

from faceviz.figures.charts import Axis, Chart, Dots, Layer, Line, Note
from faceviz.figures.report_tables import rank_ticks, with_interval
from faceviz.figures.theme import mark_of
from faceviz.gui.pages.study.results.panel import ResultsPlot, percent_axis
from faceviz.gui.pages.study.results.state import Point, ResultsState


class CmcPlot(ResultsPlot):
    why_empty = "A CMC curve needs each client's probe to meet other people's galleries, as under the protocol Halves."

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Cumulative match characteristic")
        self.setToolTip("How often the probe's own person is among the best so many. Thin lines are the others")

    def backdrop_of(self, point: Point) -> Chart | None:
        if (own := point.row.cmc) is None:
            return None
        layers: list[Layer] = []
        rows = [row for row in self.state.measured(shown_only=True) if row.yaw == point.row.yaw]
        for row in sorted(rows, key=lambda row: row is point.row):
            if row.cmc:
                mark, ranks = mark_of(self.theme, row.method, point.summary.methods), np.arange(len(row.cmc.rates)) + 1
                width, opacity = (2.2, 1) if row is point.row else (1, 0.55)
                layers.append(
                    Line(np.log10(ranks), row.cmc.rates, mark.colour, "", width, mark.is_oracle, opacity=opacity)
                )
        size = len(own.rates)
        layers.append(Dots([(0, own.rank1.value)], "text", radius=4.5, edge="card"))
        layers.append(Note((np.log10(size), 0.02), f"Rank 1: {with_interval(own.rank1)}", side="left"))
        ticks = [(float(np.log10(rank)), str(rank)) for rank in rank_ticks(size)]
        across = Axis(-0.03 * np.log10(size), np.log10(size), f"rank among {size} people", ticks, grid=True)
        return Chart("", across, percent_axis(1, "identified"), layers)
