"""What a crawl fetches next. `planner.Planner` is the way in."""
