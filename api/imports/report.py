"""What an import added, found already there, and left out."""

from dataclasses import dataclass, field

from mnemolog.domain.results.reports import ImportCounts, ImportRemark, ImportReport

_PLACES_KEPT = 5
_SUMMED = ("added", "changed", "already_there", "retracted", "events")


@dataclass
class Report:
    """Gathers an `ImportReport` while the files are checked and written."""

    dry_run: bool
    formats: dict[str, str] = field(default_factory=dict)
    spaces: dict[str, ImportCounts] = field(default_factory=dict)
    without_vectors: int = 0
    undated: int = 0
    _skipped: dict[str, ImportRemark] = field(default_factory=dict)
    _notices: dict[str, ImportRemark] = field(default_factory=dict)

    def of(self, space: str) -> ImportCounts:
        return self.spaces.setdefault(space, ImportCounts())

    def skip(self, place: str, reason: str) -> None:
        _count(self._skipped, place, reason)

    def notice(self, place: str, message: str) -> None:
        _count(self._notices, place, message)

    def result(self) -> ImportReport:
        totals = {name: sum(getattr(of, name) for of in self.spaces.values()) for name in _SUMMED}
        return ImportReport(
            **totals,
            dry_run=self.dry_run,
            formats=self.formats,
            spaces=self.spaces,
            skipped=tuple(self._skipped.values()),
            notices=tuple(self._notices.values()),
            without_vectors=self.without_vectors,
            undated=self.undated,
        )


def _count(remarks: dict[str, ImportRemark], place: str, message: str) -> None:
    remark = remarks.setdefault(message, ImportRemark(message))
    remark.count += 1
    if len(remark.places) < _PLACES_KEPT:
        remark.places.append(place)
