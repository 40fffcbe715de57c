"""Has Go build the C library and the command, and adds both to the wheel. It needs the whole checkout."""

import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup  # type: ignore[import-untyped]
from setuptools.command.bdist_wheel import bdist_wheel  # type: ignore[import-untyped]
from setuptools.command.build_py import build_py  # type: ignore[import-untyped]
from setuptools.command.install_scripts import install_scripts  # type: ignore[import-untyped]

HERE = Path(__file__).resolve().parent
STAGE = HERE / "build" / "go"  # as ../dist/wheel.go fills it


class Compiled(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


class BuildPackage(build_py):  # type: ignore[misc]
    def run(self) -> None:
        if not shutil.which("go"):
            raise SystemExit("building lexspace needs Go and a C compiler on the PATH; a wheel needs neither")
        subprocess.run(["go", "run", "./cmd/dist", "-wheel", "-o", STAGE], cwd=HERE.parents[1], check=True)
        super().run()
        self.copy_tree(str(STAGE / "package"), str(Path(self.build_lib, "lexspace")))


class InstallCommand(install_scripts):  # type: ignore[misc]
    def run(self) -> None:
        self.outfiles = self.copy_tree(str(STAGE / "scripts"), self.install_dir)


class AnyPythonWheel(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        """The library is loaded by ctypes, so it depends on the system and not on Python's version."""
        return "py3", "none", (STAGE / "platform").read_text() or super().get_tag()[2]


setup(distclass=Compiled, cmdclass={"build_py": BuildPackage, "install_scripts": InstallCommand, "bdist_wheel": AnyPythonWheel})
