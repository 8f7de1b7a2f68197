"""SQLite files, and database servers through SQLAlchemy. Nothing here writes to either."""
