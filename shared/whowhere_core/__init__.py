"""What every whowhere service shares: time, evidence, media, models, the archive and jobs."""
