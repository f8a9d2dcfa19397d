from collections.abc import Callable

from governance.slots import Slot

erasers: Slot[Callable[[], int]] = Slot()
"""Each erases again what a backup brought back, before the restore commits, and says how much."""
