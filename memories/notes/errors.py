from longmemory.core.errors import Conflict


class PathConflict(Conflict):
    code, type = "memory_path_conflict", "memory_path_conflict_error"


class PreconditionFailed(Conflict):
    code, type = "memory_precondition_failed", "memory_precondition_failed_error"
