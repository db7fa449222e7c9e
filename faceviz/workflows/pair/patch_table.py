"""A comparison's patches as a table."""

from pathlib import Path

from faceviz.storage.tables.csv_files import write_table
from faceviz.workflows.pair.comparison import Comparison


def write_patch_table(path: Path, comparison: Comparison) -> None:
    """Write one row per patch, from which every rule's score can be computed again."""
    grid, evidence = comparison.grid, comparison.evidence
    values = {
        "log_client": evidence.log_client,
        "log_world_gallery": evidence.log_world_gallery,
        "log_world_probe": evidence.log_world_probe,
        "posterior": evidence.posterior,
        "delta": evidence.delta,
        "log_oracle": evidence.log_oracle,
        "used": None if comparison.used.all() else comparison.used.astype(int),
        "gm_to_am": comparison.steps.gm_to_am,
        "am_to_wiam": comparison.steps.am_to_wiam,
    }
    columns = {name: column.tolist() for name, column in values.items() if column is not None}
    rows = (
        (*divmod(index, grid.columns), *grid.corner(index), *cells)
        for index, cells in enumerate(zip(*columns.values(), strict=True))
    )
    write_table(path, ["row", "col", "x", "y", *columns], rows)
