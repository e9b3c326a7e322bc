"""The commands. Each imports its heavy modules itself, so that help and parsing start at once."""
