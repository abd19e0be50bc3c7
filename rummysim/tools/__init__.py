"""Each module here is a job that stores no run, such as stepping a game, advising or checking a bot."""
