"""One live service, behind HTTP, MCP and the viewer."""
