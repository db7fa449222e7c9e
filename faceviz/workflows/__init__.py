"""One function per user job, shared by the window, the commands and the API."""
