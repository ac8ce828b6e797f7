"""Finding the states of a large game, with NumPy. Nothing else imports this until a game has proved to be large."""
