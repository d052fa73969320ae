"""The warm-up: a game of half a minute that finds the seats, learns the players' arms, and tests the table."""
