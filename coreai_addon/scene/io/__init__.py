"""Files: opening, saving, appending, importing and exporting."""
