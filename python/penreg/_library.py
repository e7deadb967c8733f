"""ctypes declarations for penreg.h: handles, signatures and status codes."""

from __future__ import annotations

import ctypes
import operator
import os
import sys
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from typing_extensions import Self

_PACKAGE_DIRECTORY = os.path.dirname(__file__)
_LIBRARY_PATH = os.environ.get("PENREG_LIBRARY") or os.path.join(_PACKAGE_DIRECTORY, "libpenreg.so")

# Long-running calls release the GIL. The others hold it, since reacquiring it from a busy
# thread would take thousands of times as long as the call.
lib, _lib_without_gil = ctypes.PyDLL(_LIBRARY_PATH), ctypes.CDLL(_LIBRARY_PATH)
_GIL_RELEASING = (
    "fit",
    "validate",
    "predict",
    "coefficients",
    "moments_add",
    "covariance",
    "with_metadata",
    "load",
)

NOT_CONVERGED, ERR_NO_SOLUTION, ERR_NO_MEMORY = 1, -4, -6


class ConvergenceWarning(UserWarning):
    """A fit did not converge to tol. The result is returned, and `converged` identifies the fit."""


# penreg.sklearn substitutes a subclass that scikit-learn's warning filters match.
warning_class = ContextVar("warning_class", default=ConvergenceWarning)


class FoldWarning(UserWarning):
    """Cross-validation excluded folds that have no finite fit or no defined metric."""


class NoSolutionError(ValueError):
    """The objective has no finite minimizer, as with separable classes at lambda = 0."""


_EXCEPTION_TYPES: dict[int, type[Exception]] = {
    ERR_NO_SOLUTION: NoSolutionError,
    ERR_NO_MEMORY: MemoryError,
}


def check_status(status: int) -> None:
    """Raise for an error status, or warn for NOT_CONVERGED, with the library's message."""
    if status == 0:
        return
    message = lib.penreg_last_error().decode(errors="replace")
    if status != NOT_CONVERGED:
        raise _EXCEPTION_TYPES.get(status, ValueError)(message)
    issue_warning(message, warning_class.get())


def issue_warning(message: str, category: type[Warning]) -> None:
    """Issue a warning at the innermost frame outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE_DIRECTORY + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def check_int64(value: Any, name: str) -> int:
    """Return an integer argument for C, or raise where ctypes would reduce it modulo 2**64."""
    integer = operator.index(value)
    if not -(2**63) <= integer < 2**63:
        raise ValueError(f"{name} is {integer}; it must fit in a signed 64-bit integer")
    return integer


class Handle(c_void_p):
    """An owning pointer. Each C type has a subclass, so ctypes rejects a handle of another type."""

    free: ClassVar[Callable[..., None]]
    kind: ClassVar[str]
    owner: Handle | None = None  # set if the object belongs to another handle
    borrowed: tuple[object, ...] = ()  # keeps alive the buffers that the C object references

    def __init_subclass__(cls, kind: str) -> None:
        free = getattr(lib, f"penreg_{kind}_free")
        free.argtypes, free.restype = [c_void_p], None
        cls.kind, cls.free = kind, free

    def __del__(self) -> None:
        if self.owner is None:
            self.free(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    @classmethod
    def create(cls, function: Callable[..., int], *arguments: object) -> Self:
        """Call a constructor, whose last parameter receives the handle."""
        handle = cls()
        check_status(function(*arguments, handle))
        return handle

    @classmethod
    def borrow(cls, owner: Handle, pointer: int) -> Self:
        """Return a non-owning handle to an object that `owner` frees."""
        handle = cls(pointer)
        handle.owner = owner
        return handle

    @classmethod
    def from_bytes(cls, serialized: bytes) -> Self:
        serialized = bytes(memoryview(serialized))
        return cls.create(getattr(lib, f"penreg_{cls.kind}_load"), serialized, len(serialized))

    def to_bytes(self, metadata: MetadataHandle | None = None) -> bytes:
        """Serialize the object with the given metadata, or with none."""
        save, size = getattr(lib, f"penreg_{self.kind}_save_with_metadata"), c_int64()
        metadata = metadata or MetadataHandle()
        check_status(save(self, metadata, None, 0, size))
        buffer = ctypes.create_string_buffer(size.value)
        check_status(save(self, metadata, buffer, size, size))
        return buffer.raw

    def get_metadata(self) -> MetadataHandle:
        """Return the metadata that the object was loaded with."""
        return MetadataHandle.borrow(self, getattr(lib, f"penreg_{self.kind}_get_metadata")(self))


class DataHandle(Handle, kind="data"):
    """penreg_data *"""


class OptionsHandle(Handle, kind="options"):
    """penreg_options *"""


class PathHandle(Handle, kind="path"):
    """penreg_path *"""


class FoldsHandle(Handle, kind="folds"):
    """penreg_folds *"""


class CvHandle(Handle, kind="cv"):
    """penreg_cv *"""


class MomentsHandle(Handle, kind="moments"):
    """penreg_moments *"""


class MetadataHandle(Handle, kind="metadata"):
    """penreg_metadata *"""


class LabelStruct(ctypes.Structure):
    """penreg_label"""

    _fields_ = (("type", c_int), ("text", c_char_p), ("integer", c_int64), ("real", c_double))


# penreg_progress without its trailing `void *user`, which a C callee is free to ignore.
ProgressCallback = ctypes.CFUNCTYPE(c_int, c_double)


def _declare_signatures() -> None:
    array, enum, size, status = c_void_p, c_int, c_int64, c_int
    data, options, path = DataHandle, OptionsHandle, PathHandle
    folds, cv, moments = FoldsHandle, CvHandle, MomentsHandle
    metadata, labels = MetadataHandle, POINTER(LabelStruct)
    matrix = [array, enum, enum, size, size]
    signatures: dict[str, list[Any]] = {  # the return type, then the parameter types
        "last_error": [c_char_p],
        "version": [c_char_p],
        "blas_core": [c_char_p],
        "data_dense": [status, *matrix, size, POINTER(data)],
        "data_sparse": [status, *matrix, array, array, enum, size, POINTER(data)],
        "data_set_response": [status, data, array, size, size],
        "data_set_weights": [status, data, array, size],
        "data_set_offset": [status, data, array, size],
        "options_new": [status, POINTER(options)],
        "options_set": [status, options, enum, c_double],
        "options_get": [status, options, enum, POINTER(c_double)],
        "options_set_array": [status, options, enum, array, size],
        "options_set_progress": [status, options, ProgressCallback, c_void_p],
        "fit": [status, data, options, POINTER(path)],
        "path_cols": [size, path],
        "path_targets": [size, path],
        "path_length": [size, path, size],
        "path_get": [status, path, enum, size, array, size],
        "path_coefficients": [status, path, size, size, size, array, size],
        "path_nonzeros": [status, path, size, size, array, array, size],
        "path_predict": [status, path, data, options, enum, size, size, size, array, size],
        "folds_shuffled": [status, size, size, POINTER(folds)],
        "folds_labelled": [status, array, size, POINTER(folds)],
        "folds_grouped": [status, array, size, size, size, POINTER(folds)],
        "folds_forward": [status, size, size, POINTER(folds)],
        "folds_leave_one_out": [status, POINTER(folds)],
        "folds_listed": [status, POINTER(folds)],
        "folds_add": [status, folds, array, size, array, size],
        "cross_validate": [status, data, folds, options, POINTER(cv)],
        "cv_path": [c_void_p, cv, size],
        "cv_get": [status, cv, enum, size, array, size],
        "cv_choice": [status, cv, enum, size, POINTER(size), POINTER(c_double)],
        "cv_coefficients": [status, cv, enum, size, POINTER(c_double), array, size],
        "cv_get_warning": [c_char_p, cv, size],
        "cv_candidates": [size, cv],
        "cv_candidate": [c_void_p, cv, size],
        "moments_new": [status, size, size, POINTER(moments)],
        "moments_from_covariance": [status, array, array, size, size, size, POINTER(moments)],
        "moments_copy": [status, moments, POINTER(moments)],
        "moments_add": [status, moments, data, options],
        "moments_merge": [status, moments, moments],
        "moments_scale": [status, moments, c_double],
        "moments_reset": [status, moments],
        "moments_get": [status, moments, enum, array, size],
        "moments_fit": [status, moments, options, POINTER(path)],
        "moments_cross_validate": [status, POINTER(c_void_p), size, options, POINTER(cv)],
        "metadata_new": [status, POINTER(metadata)],
        "metadata_set_field": [status, metadata, enum, size],
        "metadata_get_field": [status, metadata, enum, POINTER(size)],
        "metadata_set_labels": [status, metadata, enum, labels, size],
        "metadata_get_labels": [status, metadata, enum, POINTER(labels), POINTER(size)],
    }
    for handle_type in (path, cv, moments):
        output = [array, size, POINTER(size)]
        signatures[f"{handle_type.kind}_get_metadata"] = [c_void_p, handle_type]
        signatures[f"{handle_type.kind}_save_with_metadata"] = [
            status,
            handle_type,
            metadata,
            *output,
        ]
        signatures[f"{handle_type.kind}_load"] = [status, array, size, POINTER(handle_type)]
    for name, types in signatures.items():
        function = getattr(
            _lib_without_gil if name.endswith(_GIL_RELEASING) else lib, f"penreg_{name}"
        )
        function.restype, *function.argtypes = types
        setattr(lib, f"penreg_{name}", function)


_declare_signatures()


def version() -> str:
    """Return the version of the C library, as "major.minor.patch"."""
    return str(lib.penreg_version().decode())


def blas_core() -> str:
    """Return the name of the CPU kernels that OpenBLAS chose, such as "Haswell"."""
    return str(lib.penreg_blas_core().decode())
