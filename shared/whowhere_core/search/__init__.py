"""Finding shots by person, place, picture and words on screen."""
