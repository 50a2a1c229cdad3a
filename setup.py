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
UNIX_FLAGS = [
    "-ffp-contract=off",  # fused multiply-adds would give other numbers than the interpreter's
    "-fno-math-errno",
    "-w",
    "-Wno-misleading-indentation",  # even muted, it is slow on a large file
]
GCC_FLAGS = [
    "-O2",
    "-fno-plt",
    "-flto=auto",  # mypyc writes one large file; this spreads its optimisation over every core
    "--param=max-inline-insns-auto=150",  # error paths make a one-line function look this long
    "--param=inline-unit-growth=100",
]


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


def expect_plain_indices(text):
    """mypyc gives no hint that an index is seldom negative or out of range."""
    return re.sub(r"( < \(uint64_t\)\w+;\n +if \()(\w+)\)", r"\1likely(\2))", text)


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
        for change in (mend_vec_arguments, expect_plain_indices, spare_cold_code):
            text = change(text)
        Path(source).write_text(text, encoding="utf-8")
    for module in modules:
        module.sources = [os.path.relpath(source, ROOT) for source in module.sources]
        module.depends = []
    return modules


class BuildAllOrNone(build_ext):
    """With no working compiler the same source runs interpreted. Half a build would not run."""

    def build_extensions(self):
        is_unix = self.compiler.compiler_type == "unix"
        is_gcc = is_unix and sys.platform == "linux" and "gcc" in str(self.compiler.compiler_so[:2])
        for module in self.extensions if is_unix else ():
            if not module.name.endswith("__mypyc"):  # it only finds the library
                flags = [*UNIX_FLAGS, "-O0"]
            else:
                flags = module.extra_link_args = UNIX_FLAGS + (GCC_FLAGS if is_gcc else [])
            module.extra_compile_args = [*module.extra_compile_args, *flags]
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
