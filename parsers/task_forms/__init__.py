"""Tasks with no checkbox: emoji bullets, headings, table rows and Cursor's todos. An ordinary plan needs none of it."""
