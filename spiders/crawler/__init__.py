"""The Scrapy crawler. `process.run` takes a `job.Job` to a subprocess, where the rest runs."""
