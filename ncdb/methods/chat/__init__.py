"""`chat`: asks a language model on an OpenAI-compatible server."""

CHAT = "chat"
