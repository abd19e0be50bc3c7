"""Results for people: terminal tables, figures, HTML and Markdown."""
