"""Files in, a `Library` out."""

from gas.data.loading import load

__all__ = ["load"]
