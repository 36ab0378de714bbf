"""The only code that speaks SQL. Counts are only ever appended, and reading never writes."""
