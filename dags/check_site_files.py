"""Shows mistakes in site files, and a lake out of reach, under Airflow's "Dag Import Errors".

An import error stops every DAG of its file, so this file has none.
"""

from pricelake.config.sites import read_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

home = Home()
trouble = home.try_to_pull()
mistakes = []
for path in site_files(home).values():
    try:
        read_site(path)
    except PricelakeError as mistake:
        mistakes.append(str(mistake))

if mistakes:
    mistakes.insert(0, "These sites are not crawled until their files are mended:")
if trouble:
    mistakes.insert(0, trouble)
if mistakes:
    raise PricelakeError("\n".join(mistakes))
