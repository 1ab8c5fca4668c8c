"""Inner loops, compiled by numba once and kept as machine code.

numba's own cache still imports and initializes numba in every process, which takes longer than
all the rest of our start-up. Kept machine code needs only llvmlite to link it.

A kernel takes C-contiguous arrays, integers, named tuples of those, and plain functions. It writes
its results into arrays that it is given. It must not allocate or raise, since both call into numba.
The plain functions that it calls are compiled with it. numba cannot type `:=`.
"""

import ctypes
import functools
import hashlib
import inspect
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from treewright.files import cache_folder, replacing

# For an array its type and rank, for a named tuple its class and signature, for a function the
# function, and for an integer None.
Signature = tuple[Any, ...]

_ENTRY = "treewright_kernel"
_DIGEST_SIZE = 32
_BYTE_OF = ctypes.c_char.from_buffer
_lock = threading.Lock()


class kernel[**Parameters]:
    """Decorates a function as a kernel. `__wrapped__` is the plain Python."""

    def __init__(self, function: Callable[Parameters, None]) -> None:
        self.__wrapped__ = function
        self._linked: dict[Signature, tuple[Callable[..., None], object]] = {}

    def __call__(self, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> None:
        if keywords:
            raise TypeError(f"a kernel takes only positional arguments, got {', '.join(keywords)}")
        values: list[Any] = []
        signature = _flatten(arguments, values)
        if signature not in self._linked:
            with _lock:
                if signature not in self._linked:
                    self._linked[signature] = _load(self.__wrapped__, signature, len(values))
        self._linked[signature][0](*values)


def _flatten(arguments: tuple[Any, ...], values: list[Any]) -> Signature:
    """Add the integers that pass the arguments to `values`."""
    kinds: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            view = argument.data
            if not view.c_contiguous:
                raise ValueError(f"a kernel takes C-contiguous arrays, got strides {view.strides}")
            kinds.append((argument.dtype.char, view.ndim))
            # Where ctypes can find the address, it takes a third of numpy's time.
            is_simple = view.nbytes and not view.readonly
            values.append(ctypes.addressof(_BYTE_OF(view)) if is_simple else argument.ctypes.data)
            values += argument.shape
        elif isinstance(argument, tuple):
            kinds.append((type(argument), _flatten(argument, values)))
        elif callable(argument):
            kinds.append(argument)
        else:
            kinds.append(None)
            values.append(argument)
    return tuple(kinds)


def _load(
    function: Callable[..., None], signature: Signature, size: int
) -> tuple[Callable[..., None], object]:
    """A native function, and the object that owns its memory."""
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * size)
    name = f"{function.__name__}-{_fingerprint(function, signature)}.o"
    code = _read_code(name)
    if code is None:
        compiled = _compile(function, signature)
        code = _machine_code(compiled)
        if code is None:
            return prototype(compiled.address), compiled
        _keep_code(name, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _this_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return prototype(engine.get_function_address(_ENTRY)), engine


def _fingerprint(function: Callable[..., None], signature: Signature) -> str:
    files = {__file__}

    def describe(value: Any) -> object:
        if isinstance(value, tuple):
            return [*map(describe, value)]
        if inspect.isfunction(value):
            files.add(inspect.getfile(value))
            return value.__name__, [describe(each) for _, each in _globals(value)]
        return value if isinstance(value, int | float | str) else getattr(value, "_fields", None)

    code = describe((function, signature))
    facts = (code, llvmlite.__version__, llvm.get_process_triple(), _processor())
    sources = [Path(file).read_bytes() for file in sorted(files)]
    return hashlib.sha256(b"".join(sources) + repr(facts).encode()).hexdigest()[:24]


def _read_code(name: str) -> bytes | None:
    with suppress(OSError):
        data = (cache_folder() / name).read_bytes()
        if hashlib.sha256(data[:-_DIGEST_SIZE]).digest() == data[-_DIGEST_SIZE:]:
            return data[:-_DIGEST_SIZE]
    return None


def _keep_code(name: str, code: bytes) -> None:
    try:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(cache_folder() / name) as file:
            file.write(code + hashlib.sha256(code).digest())
    except OSError:
        _say("The result cannot be kept, so each run compiles. Name a folder in TREEWRIGHT_CACHE.")


@functools.cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _this_machine() -> Any:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, codemodel="jitdefault", jit=True)


@functools.cache
def _say(message: str) -> None:
    """Only once."""
    logging.getLogger("treewright").warning(message)


def _compile(function: Callable[..., None], signature: Signature) -> Any:
    """A C function that takes each array as a pointer followed by its sizes."""
    _say("Compiling Treewright's inner loops for this processor. This takes a few seconds, once.")
    import numba

    parameters: dict[str, Any] = {}
    scope = {"carray": numba.carray, "function": _jit(function)}

    def parameter(kind: object) -> str:
        parameters[name := f"parameter{len(parameters)}"] = kind
        return name

    def constant(value: object) -> str:
        scope[name := f"constant{len(scope)}"] = value
        return name

    def argument(kind: Any) -> str:
        if kind is None:
            return parameter(numba.int64)
        if callable(kind):
            return constant(_jit(kind))
        if isinstance(kind[0], type):
            return f"{constant(kind[0])}({', '.join(map(argument, kind[1]))})"
        pointer = parameter(numba.types.CPointer(numba.from_dtype(np.dtype(kind[0]))))
        return f"carray({pointer}, ({', '.join(parameter(numba.int64) for _ in range(kind[1]))},))"

    call = f"function({', '.join(map(argument, signature))})"
    entry = eval(f"lambda {', '.join(parameters)}: {call}", scope)
    return numba.cfunc(numba.void(*parameters.values()), error_model="numpy")(entry)


@functools.cache
def _jit(function: Callable[..., Any]) -> Any:
    """The function under numba, along with the helpers that it calls."""
    import numba

    scope = function.__globals__ | {
        name: _jit(value) for name, value in _globals(function) if inspect.isfunction(value)
    }
    copy = FunctionType(function.__code__, scope, function.__name__)
    bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", _nrt=False, **bare)(copy)  # counts no references


def _globals(function: Callable[..., Any]) -> list[tuple[str, Any]]:
    return [(name, function.__globals__.get(name)) for name in function.__code__.co_names]


def _machine_code(compiled: Any) -> bytes | None:
    """An object file, unless the function needs numba at run time."""
    module, machine = llvm.parse_assembly(compiled.inspect_llvm()), _this_machine()
    module.get_function(compiled.native_name).name = _ENTRY
    # Once the other functions are private, LLVM sees that their error handling is never reached.
    for function in module.functions:
        if not function.is_declaration and function.name != _ENTRY:
            function.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    for value in (*module.functions, *module.global_variables):
        if value.is_declaration and not value.name.startswith("llvm."):
            return None
    return bytes(machine.emit_object(module))
