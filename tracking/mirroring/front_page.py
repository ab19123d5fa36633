"""What an experiment shows of a folder as a whole: its saved view, and a run with its report."""

import re
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tracking.folder import Folder
from tracking.mirroring import connection, content, overview
from tracking.mirroring.analysis import Overview
from tracking.mirroring.target import VIEW_QUERY, shortened

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

# The first tag has the folder's id, and the second a hash of what the report was made from.
REPORT = "xcslab.report"
_REPORTED = "xcslab.reported"
_PAGE = "report.html"
_DESCRIPTION = "mlflow.note.content"
_OUR_DESCRIPTION = re.compile(r"\[The table of results\]\(\S+\) · \[The report\]\(\S+\)")


class FrontPage:
    """`function` gives the folder's `Overview`. Its errors cost no run its numbers."""

    def __init__(
        self,
        client: "MlflowClient",
        experiment_id: str,
        folder: Folder,
        function: Callable[[Folder], Overview],
    ) -> None:
        self._client, self._experiment_id = client, experiment_id
        self._folder, self._function = folder, function
        self._has_view = False
        ours = connection.search(client, experiment_id, f"tags.`{REPORT}` = '{folder.id}'")
        name = shortened(f"Report on {folder.path.resolve().name}", content.LONGEST_NAME)
        tags = {REPORT: str(folder.id), overview.LISTED: "all", "mlflow.runName": name}
        self.run: Run = next(ours, None) or connection.create_run(client, experiment_id, tags)

    def links(self, run: "Run | None") -> dict[str, str]:
        """The tag that gives a run links to the table and the report, unless it has a note."""
        had = run.data.tags.get(_DESCRIPTION) if run else None
        if had is not None and not _OUR_DESCRIPTION.fullmatch(had):
            return {}
        runs = f"#/experiments/{self._experiment_id}/runs"
        report = f"{runs}/{self.run.info.run_id}/artifacts/{_PAGE}"
        return {
            _DESCRIPTION: f"[The table of results]({runs}?{VIEW_QUERY}) · [The report]({report})"
        }

    def begin(self) -> None:
        """Save the view as soon as a finished trial shows what is measured."""
        if not self._has_view:
            self._save_view()

    def finish(self, state: str) -> dict[str, str]:
        """Save the view, attach the report if `state` is new, and give the ranks."""
        found = self._save_view()
        if self.run.data.tags.get(_REPORTED) != state or self.run.info.status != "FINISHED":
            self._attach(found, state)
        return dict(found.ranks) if isinstance(found, Overview) else {}

    def _save_view(self) -> Overview | Exception:
        try:
            found = self._function(self._folder)
        except Exception as error:
            return error
        if found.measures:
            overview.save(self._client, self._experiment_id, self._folder.swept, found)
            self._has_view = True
        return found

    def _attach(self, found: Overview | Exception, state: str) -> None:
        try:
            if isinstance(found, Exception):
                raise found
            name, page, status = _PAGE, found.report(), "FINISHED"
        except Exception:
            name, status = "traceback.txt", "FAILED"
            page = traceback.format_exc().encode(errors="replace")
        run_id = self.run.info.run_id
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, name).write_bytes(page)
            self._client.log_artifacts(run_id, directory)
        for key, value in (self.links(self.run) | {_REPORTED: state}).items():
            self._client.set_tag(run_id, key, value)
        self._client.set_terminated(run_id, status)
