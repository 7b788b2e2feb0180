"""The files of course systems (learning management systems)."""
