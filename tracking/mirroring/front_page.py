"""What an experiment shows of a whole folder: its description and view, and a run with files."""

import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from tracking.folder import Folder
from tracking.mirroring import connection, content, descriptions, overview
from tracking.mirroring.analysis import Files, Overview, Paragraph
from tracking.mirroring.target import shortened

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

# The first tag has the folder's id, and the second a hash of what its files were made from.
REPORT = "xcslab.report"
_REPORTED = "xcslab.reported"
# The rows' starts, which give them their order, lie in so many milliseconds after this run's.
_ROOM = 60_000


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
        self.overview: Overview | None = None
        ours = connection.search(client, experiment_id, f"tags.`{REPORT}` = '{folder.id}'")
        name = shortened(f"Report on {folder.path.resolve().name}", content.LONGEST_NAME)
        tags = {REPORT: str(folder.id), "mlflow.runName": name}
        start = int(1000 * time.time()) - _ROOM
        self.run: Run = next(ours, None) or connection.create_run(
            client, experiment_id, tags, start
        )

    @property
    def period(self) -> tuple[int, int]:
        """The times between which the rows start."""
        return self.run.info.start_time, self.run.info.start_time + _ROOM

    def described(self, paragraphs: Sequence[Paragraph], had: Mapping[str, str], run: "Run") -> str:
        """The description that these tags should have. Links lead to our files, or to the run's."""

        def address(file: str) -> str:
            holder = self.run if self.overview and file in self.overview.files else run
            page = f"#/experiments/{self._experiment_id}/runs/{holder.info.run_id}"
            return f"{page}/artifacts/{quote(content.safe_name(file))}"

        text = descriptions.markdown(paragraphs, address)
        return descriptions.merged(had.get(descriptions.TAG), text, str(self._folder.id))

    def refresh(self) -> None:
        """Work out the overview of what the folder holds now, and show it."""
        self.overview = None  # That of a large folder is large too.
        try:
            self.overview = self._function(self._folder)
        except Exception:
            return
        experiment = self._client.get_experiment(self._experiment_id)
        overview.save(self._client, experiment, self.overview)
        new = self.described(self.overview.description, experiment.tags, self.run)
        if new != experiment.tags.get(descriptions.TAG, ""):
            self._client.set_experiment_tag(self._experiment_id, descriptions.TAG, new)

    def _files(self) -> Files:
        """Where there is no overview, asking again gives the reason."""
        return (self.overview or self._function(self._folder)).files

    def attach(self, state: str, write: Callable[[Path, Callable[[], Files]], bool]) -> None:
        """Attach the files that `write` gives, unless they were made from the same `state`."""
        if self.run.data.tags.get(_REPORTED) == state and self.run.info.status == "FINISHED":
            return
        run_id = self.run.info.run_id
        with tempfile.TemporaryDirectory() as directory:
            is_whole = write(Path(directory), self._files)
            self._client.log_artifacts(run_id, directory)
        paragraphs = self.overview.description if self.overview else []
        text = self.described(paragraphs, self.run.data.tags, self.run)
        self._client.set_tag(run_id, descriptions.TAG, text)
        self._client.set_tag(run_id, _REPORTED, state)
        self._client.set_terminated(run_id, "FINISHED" if is_whole else "FAILED")
