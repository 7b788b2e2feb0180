"""Python in a web page: the runtime, and the editor that runs code in it."""
