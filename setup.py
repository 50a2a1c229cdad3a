"""Compiles the hot modules with mypyc, unless the install is editable or `GAS_COMPILE=0`."""

import gc
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
FOLDERS = CONFIG["setuptools"]["package-dir"]
COLD = """
#if defined(__GNUC__) && !defined(__clang__)
#define COLD __attribute__((optimize("O0")))
#else
#define COLD
#endif
"""
BUILDING = {"bdist_wheel", "build", "build_ext", "install"}


def assemble(tree):
    """Copy the folders into the shape that they have when installed, without the links."""
    shutil.rmtree(tree, ignore_errors=True)
    layers = {package.partition(".")[2] for package in FOLDERS}

    def ignored(folder, names):
        links = layers if Path(folder) == ROOT / "gas" else ()
        return [name for name in names if name == "__pycache__" or name in links]

    for package, folder in FOLDERS.items():
        shutil.copytree(ROOT / folder, tree.joinpath(*package.split(".")), ignore=ignored)


def packages():
    return [
        ".".join([package, *init.parent.relative_to(ROOT / folder).parts])
        for package, folder in FOLDERS.items()
        for init in sorted((ROOT / folder).rglob("__init__.py"))
        if not init.parent.is_symlink()
    ]


def mend_vec_arguments(text):
    """mypyc 2.5.0 never releases a vec that Python code passes to a compiled function or field.

    The caller's own reference outlives the call, so the extra one can be dropped straight away.
    """

    def release(found):
        return f"{found[0]} VEC_{found[2].upper()}_DECREF({found[1]});"

    unboxing = r"\b(arg_\w+|tmp) = Vec(\w+)Api\.unbox\(.*\);$"
    return re.sub(unboxing, release, text, flags=re.MULTILINE)


def spare_cold_code(text):
    """Much of the C runs once, at import, or only sets fields. Optimising it slows the install."""
    starts = (
        r"char CPyDef_\w+___top_level__\(void\) \{",
        r"int CPyExec_\w+\(.*\)$",
        r"\w+_set_\w+\(.*closure\)$",
    )
    marked = re.sub(f"^(?={'|'.join(starts)})", "COLD ", text, flags=re.MULTILINE)
    return f"{COLD}\n{marked}"


def extensions():
    if os.environ.get("GAS_COMPILE") == "0" or not BUILDING.intersection(sys.argv):
        return []
    from mypyc.build import mypycify

    tree = ROOT / "build" / "tree"
    assemble(tree)
    lines = (ROOT / "compiled.txt").read_text(encoding="utf-8").splitlines()
    patterns = [line for line in lines if line and not line.startswith("#")]
    paths = [path.relative_to(tree) for pattern in patterns for path in sorted(tree.glob(pattern))]
    gc.disable()  # mypyc makes millions of objects, and keeps them
    os.chdir(tree)
    try:
        # Type errors that do not matter to the compiler are the business of CI, not of installs.
        options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
        options.append("--always-true=MYPYC")  # see gas/arguments.py
        modules = mypycify(
            [*options, *(path.as_posix() for path in paths if path.name != "__init__.py")],
            group_name="gas._engine",
            target_dir=str(ROOT / "build" / "c"),
            opt_level="2",
            debug_level="0",
        )
    finally:
        os.chdir(ROOT)
    for source in modules[0].sources:
        text = Path(source).read_text(encoding="utf-8")
        Path(source).write_text(spare_cold_code(mend_vec_arguments(text)), encoding="utf-8")
    for module in modules:
        module.sources = [os.path.relpath(source, ROOT) for source in module.sources]
        module.depends = []
    return modules


class BuildAllOrNone(build_ext):
    """With no working compiler the same source runs interpreted. Half a build would not run."""

    def build_extensions(self):
        flags, whole = [], []
        if self.compiler.compiler_type == "unix":
            # Fused multiply-adds would make this build's numbers differ from the interpreter's.
            flags = ["-ffp-contract=off", "-w"]
            flags.append("-Wno-misleading-indentation")  # even muted, it is slow on a large file
            if sys.platform == "linux" and "gcc" in " ".join(self.compiler.compiler_so[:2]):
                # mypyc writes one large file; this spreads its optimisation over every core.
                whole = ["-flto=auto", "-O2", "--param=max-inline-insns-auto=40", *flags]
        for module in self.extensions:
            extra = whole if module.name.endswith("__mypyc") else []
            is_stub = flags and not module.name.endswith("__mypyc")  # it only finds the library
            own = [*flags, "-O0"] if is_stub else extra or flags
            module.extra_compile_args = [*module.extra_compile_args, *own]
            module.extra_link_args = extra
        self.parallel = os.cpu_count()
        super().build_extensions()

    def run(self):
        try:
            super().run()
        except Exception as error:
            self.warn(f"installing gas interpreted, since it could not be compiled: {error}")
            for module in self.extensions:
                Path(self.get_ext_fullpath(module.name)).unlink(missing_ok=True)


setup(packages=packages(), ext_modules=extensions(), cmdclass={"build_ext": BuildAllOrNone})
