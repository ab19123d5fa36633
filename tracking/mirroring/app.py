"""MLflow's web application with `defaults.html` in its page: `mlflow server --app-name=xcslab`.

MLflow keeps a table's columns, and whether it opens on language models, only in the browser.
"""

import importlib.resources
from pathlib import Path


def create() -> object:
    """The application, as MLflow's entry point `mlflow.app` asks for it."""
    from mlflow.server import app, fastapi_app

    page = Path(str(app.static_folder), "index.html").read_text(encoding="utf-8")
    ours = importlib.resources.files("tracking.mirroring") / "defaults.html"
    page = page.replace("</head>", f"{ours.read_text(encoding='utf-8')}</head>")
    app.view_functions["serve"] = lambda: page
    return fastapi_app.app
