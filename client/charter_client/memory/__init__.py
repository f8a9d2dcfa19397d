"""Reading and writing what is remembered about one person."""

from charter_client.memory.subject import SubjectMemory

__all__ = ["SubjectMemory"]
