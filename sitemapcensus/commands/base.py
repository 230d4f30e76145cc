from sitemapcensus.cli import ToolCommand

__all__ = ["ToolCommand"]
