"""The window's pages, in the order of their tabs. The command line reads this too, so it loads no Qt."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PageEntry:
    """A page's registration. `widget` is "module:Class", imported when the page is first shown."""

    title: str
    widget: str
    figure_name: str


PAGES = {
    "compare": PageEntry("Compare", "faceviz.gui.pages.compare.page:ComparePage", "comparison"),
    "joint-bayes": PageEntry("Joint Bayesian", "faceviz.gui.pages.joint_bayes.page:JointBayesPage", "joint-bayes"),
    "search": PageEntry("Search", "faceviz.gui.pages.search.page:SearchPage", "search"),
    "study": PageEntry("Study", "faceviz.gui.pages.study.page:StudyPage", "study"),
    "learn": PageEntry("Learn", "faceviz.gui.pages.learn.page:LearnPage", "lesson"),
}
