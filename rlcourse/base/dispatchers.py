"""Changes to how Numba compiles: it does each piece of work once, and it heeds Ctrl-C."""

import functools
import gc
import signal
import threading
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.types import unliteral
from numba.core.untyped_passes import InlineClosureLikes

from rlcourse.base.guards import Guards

_interrupts: list[int] = []


class Stoppable(CPUDispatcher):
    """Stops between one function and the next. In the midst of one, LLVM would lose the signal."""

    public = False  #: Whether it is all the package's own code.

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile a function again for each constant that it is called with."""
        if self.public:
            args, kws = [*map(unliteral, args)], {x: unliteral(y) for x, y in kws.items()}
        return super().get_call_template(args, kws)

    def compile(self, signature: Any) -> Any:
        usual = signal.getsignal(signal.SIGINT)
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or usual not in (signal.default_int_handler, _note):
            return super().compile(signature)
        signal.signal(signal.SIGINT, _note)
        collecting = gc.isenabled()
        gc.disable()  # Its rounds of Numba's own tables would take an eighth of the time.
        try:
            return super().compile(signature)
        finally:
            signal.signal(signal.SIGINT, usual)
            if collecting:
                gc.enable()
            if _interrupts:
                _interrupts.clear()
                raise KeyboardInterrupt from None


def _note(number: int, frame: Any) -> None:
    if _interrupts:  # asked twice
        raise KeyboardInterrupt
    _interrupts.append(number)


class _Part(JITCodeLibrary):
    """For a function that only compiled code calls, and that is optimised as a part of that code.

    Numba would also optimise it and make machine code of it by itself: a fifth of all its work.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        # The callers get the copy that this makes.
        self._get_module_for_linking()  # type: ignore[attr-defined]
        for function in self._final_module.functions:  # type: ignore[attr-defined]
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which LLVM makes no code
        super()._finalize_final_module()  # type: ignore[misc]


class _Rolled(JITCodeLibrary):
    """Optimised in one pass, where Numba makes three, and with no loop unrolled.

    Most of a step's loops are over a few actions or features, and unrolling only slows them.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout  # type: ignore[attr-defined]

    def _optimize_final_module(self) -> None:
        _optimise(self, 2, loop_unrolling=False, loop_interleaving=False, slp_vectorization=False)


class _Packed(JITCodeLibrary):
    """Optimised once more, to pack the like lines of an unrolled loop into vector instructions."""

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()  # type: ignore[misc]
        _optimise(self, 3, slp_vectorization=True)


def _optimise(library: Any, level: int, **choices: bool) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    for name, value in {"loop_vectorization": True, **choices}.items():
        setattr(tuning, name, value)
    builder = llvm.create_pass_builder(library.codegen._tm, tuning)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(library._final_module, builder)


STYLES = {"usual": JITCodeLibrary, "part": _Part, "rolled": _Rolled, "packed": _Packed}


@functools.cache
def compiler(style: str, guarded: bool) -> type:
    """Numba's compiler, with one of the `STYLES` of optimising, and perhaps with our `Guards`."""

    class Ours(Compiler):
        def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
            library = STYLES[style](target.codegen(), "rlcourse")
            library.enable_object_caching()
            super().__init__(typing, target, library, *rest)

        def define_pipelines(self) -> Any:
            [passes] = super().define_pipelines()
            if guarded:
                passes.add_pass_after(Guards, InlineClosureLikes)
                passes.finalize()
            return [passes]

    return Ours
