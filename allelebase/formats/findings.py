"""What is wrong with a file, and what the user should know about how it was read."""

from dataclasses import dataclass, field

from allelebase.errors import InvalidInput, Problem, counted, shortened

MOST_LISTED = 100


@dataclass
class Findings:
    """Problems stop an import. Notes do not."""

    file: str
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def full(self) -> bool:
        return len(self.problems) > MOST_LISTED

    def problem(
        self,
        message: str,
        sheet: str | None = None,
        row: int | None = None,
        column: str | None = None,
        value: str | None = None,
    ) -> None:
        shown = None if value is None else shortened(value)
        problem = Problem(message, None, self.file, sheet, None if row is None else int(row), column, shown)
        if not self.full and problem not in self.problems:
            self.problems.append(problem)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def refusal(self) -> InvalidInput:
        number = f"more than {MOST_LISTED} problems" if self.full else counted(len(self.problems), "problem")
        in_order = sorted(self.problems, key=lambda problem: (problem.sheet or "", problem.row or 0))
        return InvalidInput(f"{self.file} has {number}, so none of it was taken.", in_order[:MOST_LISTED])

    def stop_if_any(self) -> None:
        if self.problems:
            raise self.refusal()
