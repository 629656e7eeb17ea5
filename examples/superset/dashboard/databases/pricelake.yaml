# `pricelake superset` fills in the name and the URI.
database_name: pricelake
sqlalchemy_uri: duckdb:////path/to/home/marts/superset.duckdb?access_mode=read_only
cache_timeout: -1  # No cache, so that each load shows the newest build.
expose_in_sqllab: false  # A DuckDB query can read any file that Superset can.
allow_dml: false
allow_csv_upload: false
extra: {}
uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
