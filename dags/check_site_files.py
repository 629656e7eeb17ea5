"""Shows mistakes in site files, and a lake out of reach, under Airflow's "Dag Import Errors".

An import error stops every DAG of its file, so this file has none.
"""

from lake.errors import PricelakeError
from lake.home import Home
from lake.sites import read_site, site_files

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
