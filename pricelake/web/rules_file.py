"""The pricing rules, to see and to edit. Only editors do, as they give margins away."""

from pathlib import Path

from fastapi import APIRouter, Depends, Request, Response

from pricelake.config import yaml_file
from pricelake.config.pricing_rules import load_rules
from pricelake.config.site_edits import Changed, check_unchanged, text_of, version_of
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, pricing_rules
from pricelake.web.access import require_editor
from pricelake.web.posted import Posted
from pricelake.web.published import home_of
from pricelake.web.rendering import render
from pricelake.web.site_files import changes_to, editing, mistakes_of
from pricelake.web.writes import done

_FIRST_RULE = "rules:\n  - {name: undercut, target: cheapest, by: -1%, min_margin: 10%}\n"

routes = APIRouter(prefix="/position/rules", dependencies=[Depends(require_editor)])


@routes.get("")
def rules_page(request: Request) -> Response:
    path = home_of(request).pricing_rules
    text = text_of(path) if path.exists() else _FIRST_RULE
    version = version_of(text) if path.exists() else ""
    return render(request, "rules_file.html", text=text, version=version, mistakes=[], changes="")


@routes.post("")
def save_rules(request: Request, typed: Posted) -> Response:
    home, text, version = home_of(request), typed["text"], typed["version"]
    path, status, changes = home.pricing_rules, 400, ""
    try:
        with editing(home):
            check_unchanged(path, version or None)
            rivals = pricing_rules.rivals(home, catalogue.read(home.lake))
            load_rules(Path(path.name), rivals, text.encode())
            yaml_file.write(path, text)
    except PricelakeError as error:
        if isinstance(error, Changed):
            status, (changes, version) = 409, changes_to(path, text)
        values = {"version": version, "mistakes": mistakes_of(error), "changes": changes}
        return render(request, "rules_file.html", status, text=text, **values)
    return done(request, "Saved the pricing rules", "/position/suggestions", build=True)
