"""The API of Headrace's `python` stage, for editors and type checkers."""

from collections.abc import Sequence
from typing import Any

class Record:
    value: Any
    """The fields: usually a mapping, but a record can be a list or a single value."""
    attributes: dict[str, str]
    @property
    def sourceId(self) -> str:
        """Where the record came from, as SOURCE::OFFSET."""
    @property
    def trackingId(self) -> str:
        """The same as `sourceId`."""
    @property
    def previousTrackingId(self) -> str | None: ...
    @property
    def stageCreator(self) -> str | None: ...
    @property
    def stagesPath(self) -> str | None: ...
    @property
    def errorCode(self) -> str | None: ...
    @property
    def errorMessage(self) -> str | None: ...
    @property
    def errorStage(self) -> str | None: ...
    @property
    def errorStageLabel(self) -> str | None: ...
    @property
    def errorTimestamp(self) -> str | None: ...
    @property
    def errorStackTrace(self) -> str | None: ...
    @property
    def errorPipelineName(self) -> str | None: ...
    @property
    def errorDataCollectorId(self) -> str | None: ...
    @property
    def errorJobId(self) -> str | None: ...

class Output:
    def write(self, record: Record, /) -> None:
        """Emits the record as it is now."""

class Error:
    def write(self, record: Record, message: object, /) -> None:
        """Rejects the record, as it arrived."""

class Log:
    """Each `{}` in a message stands for one of the values."""

    def trace(self, message: object, *values: object) -> None: ...
    def debug(self, message: object, *values: object) -> None: ...
    def info(self, message: object, *values: object) -> None: ...
    def warn(self, message: object, *values: object) -> None: ...
    def warning(self, message: object, *values: object) -> None: ...
    def error(self, message: object, *values: object) -> None: ...

records: Sequence[Record]
"""The batch, in source order. Not in `init` or `destroy`."""
record: Record
"""Only with `mode: record`."""
output: Output
error: Error
log: Log
state: dict[Any, Any]
"""Lasts from batch to batch, and from run to run."""
userParams: dict[str, str]
"""The stage's `user_params`."""

def createRecord(source_id: str = "", /) -> Record:
    """A record with an empty map as its value."""

def createEvent(kind: str, version: int = 1, /) -> Record:
    """A record with the `sdc.event.*` attributes, for `toEvent`."""

def toEvent(event: Record, /) -> None:
    """Sends the event, as it is now, to the stage's `events` output."""

def createMap(is_list_map: bool = True, /) -> dict[str, Any]: ...
def getFieldNull(record: Record, path: str, /) -> Any:
    """A copy of the field at a path such as `/a/b[0]`; None if it is null or missing."""

def pipelineParameters() -> dict[str, Any]: ...
def isPreview() -> bool: ...
def isStopped() -> bool:
    """Whether the run was asked to stop. A script that waits should ask."""

def importLock() -> None: ...
def importUnlock() -> None: ...

NULL_BOOLEAN: None
NULL_CHAR: None
NULL_BYTE: None
NULL_SHORT: None
NULL_INTEGER: None
NULL_LONG: None
NULL_FLOAT: None
NULL_DOUBLE: None
NULL_DATE: None
NULL_DATETIME: None
NULL_TIME: None
NULL_DECIMAL: None
NULL_BYTE_ARRAY: None
NULL_STRING: None
NULL_LIST: None
NULL_MAP: None
