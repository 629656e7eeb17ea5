"""What people write: the home, its settings, site files and schedules."""
