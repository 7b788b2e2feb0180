"""The formula sheet at the back of each paper."""

from pathlib import Path

from mahaedu._input.tomlfile import read_toml
from mahaedu.course.assigning.plan import Assignment, bank_of

from .drawing import Version

FORMULAS = Path(__file__).with_name("formulas.toml")


def formula_sheet(plan: Assignment, versions: list[Version]) -> str:
    """The Markdown of the sheet, which is the same for every version. It may be empty."""
    if plan.formulas is not True:
        return plan.formulas or ""
    chapter_of = {q.id: q.chapter for version in versions for q in version if q}
    if undrawn := {name for item in plan.items for name in item.pool} - chapter_of.keys():
        bank = bank_of(plan)
        chapter_of |= {name: bank[name].chapter for name in undrawn}
    chapters = set(chapter_of.values())
    formulas = read_toml(FORMULAS)["formula"]
    return "\n".join(f"- {each['text']}" for each in formulas if chapters & set(each["chapters"]))
