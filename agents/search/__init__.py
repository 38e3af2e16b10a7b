"""The adversaries that plan a whole game: two searches and two constructions."""
