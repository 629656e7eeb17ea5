"""What every stage shares: settings, site files, schemas, storage, money, URLs and text."""
