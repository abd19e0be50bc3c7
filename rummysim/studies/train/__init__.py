"""`train` teaches a champion's networks by self-play."""
