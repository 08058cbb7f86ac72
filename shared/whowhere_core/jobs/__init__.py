"""Getting a video analysed. SQL holds the truth; whatever else is lost is sent or run again."""
