"""The notebook as a way to answer. ``layout`` owns its format; the other modules follow it."""
