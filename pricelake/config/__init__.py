"""What people write: the home, its settings, site files, flows and schedules."""
