"""How pages write a date: with the month's name, so that no reader swaps day and month."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i"
TIME_FORMAT = "H:i"
