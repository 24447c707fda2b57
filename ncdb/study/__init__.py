"""The steps of a load, the analyses and the leaderboard."""
