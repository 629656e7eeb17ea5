"""Shows the mistakes in site files under "Dag Import Errors" in the Airflow UI.

An import error stops every DAG of its file, so this file has none.
"""

from lake.errors import PricelakeError
from lake.home import Home
from lake.sites import read_site, site_files

mistakes = []
for path in site_files(Home()).values():
    try:
        read_site(path)
    except PricelakeError as mistake:
        mistakes.append(str(mistake))

if mistakes:
    heading = "These sites are not crawled until their files are mended:"
    raise PricelakeError("\n".join([heading, *mistakes]))
