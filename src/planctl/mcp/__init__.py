"""The MCP front end. Only `server.py` needs the SDK."""
