"""The rules of each game, apart from Gymnasium: what is drawn, what is legal, what actions mean."""
