"""The `report` package presents results to people as terminal tables, figures, HTML and Markdown."""
