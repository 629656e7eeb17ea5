"""Shows mistakes in the home's files, and a lake out of reach, as "Dag Import Errors".

Airflow skips a file that does not name both it and a DAG, so keep those words here.

An import error stops every DAG of its file, so this file has none. It also starts the pull that
brings pushed site files in time for a later parse.
"""

from pricelake.config import spider_files
from pricelake.config.site_files import read_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import auto_pull
from pricelake.lake.home import Home

home = Home()
errors = []
for name, path in site_files(home).items():
    try:
        read_site(path, name)
    except PricelakeError as error:
        errors.append(str(error))
if errors:
    errors.insert(0, "These sites are not crawled until their files are fixed:")
errors += spider_files.mistakes(home)
try:
    home.settings  # noqa: B018
except PricelakeError as error:
    errors.insert(0, str(error))

if home.shared_lake:
    if pull_error := auto_pull.last_error(home):
        errors.insert(0, pull_error)
    auto_pull.start(home)
if errors:
    raise PricelakeError("\n".join(dict.fromkeys(errors)))
