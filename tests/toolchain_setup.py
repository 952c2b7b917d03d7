"""`vecadd toolchain setup` against a server on loopback, with stand-ins for the slow programs.

scripts/test-toolchain sets up a real toolchain from a real archive.
"""

import hashlib
import io
import os
import re
import shutil
import signal
import subprocess
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

TOOLCHAIN = Path(__file__).parent.parent / "toolchain"
ON_RUSTS_SERVER = "/rust/dist/rustc-1.63.0-src.tar.gz"
ON_DEBIANS = "/pool/rustc_1.63.0+dfsg1.orig.tar.xz"
STALL = object()


def archive_of(files, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


SOURCE_FILES = {f"src/{name}": b"" for name in ["compiler/a", "library/a", "Cargo.lock"]}
SOURCES = {"RUST": archive_of(SOURCE_FILES), "DEBIAN": archive_of(SOURCE_FILES, "w:xz")}


class Machine:
    def __init__(self, root):
        self.root, self.prefix, self.served, self.asked = root, root / "prefix", {}, []
        self.ended = threading.Event()
        machine = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                machine.asked.append(self.path)
                content = machine.served.get(self.path)
                self.send_response(404 if content is None else 200)
                self.end_headers()
                if content is STALL:
                    machine.ended.wait()
                else:
                    self.wfile.write(content or b"")

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        self.address = f"http://127.0.0.1:{self.server.server_port}"
        for folder in ["bin", "tmp"]:
            (root / folder).mkdir()
        self.environment = {
            "HOME": str(root),
            "PATH": f"{root}/bin:/usr/bin:/bin",
            "TMPDIR": str(root / "tmp"),
            "RUSTUP_DIST_SERVER": f"{self.address}/rust/",
            "VECADD_TOOLCHAIN_DIR": str(self.prefix),
        }
        for name in ["rustup", "cargo", "micromamba"]:
            self.install(name, "exit 1")
        self.install("apt-get", f"echo \"'{self.address}/pool/rust-src.deb' rust-src.deb\"")
        self.install("python3", '[ "$3" = --version ]')
        # The real curl, with half a minute cut to a second.
        self.install("curl", f'exec {shutil.which("curl")} "${{@/#30/1}}"')
        # The real scripts, with the checksums of our stand-ins for the source.
        self.scripts = root / "scripts"
        shutil.copytree(TOOLCHAIN, self.scripts)
        routes = self.scripts / "from-source.sh"
        for name, content in SOURCES.items():
            pin = f"{name}_SOURCE_SHA256="
            routes.write_text(re.sub(pin + r"\w+", pin + sha256(content), routes.read_text()))

    def install(self, name, script):
        program = self.root / "bin" / name
        program.write_text(f"#!/bin/bash\n{script}\n")
        program.chmod(0o755)

    def run(self, script, *arguments):
        command = ["bash", self.scripts / script, *arguments]
        return subprocess.run(
            command, check=False, env=self.environment, capture_output=True, text=True, timeout=120
        )

    def start(self, *command):
        # Under nohup it would inherit an ignored SIGHUP.
        command = ["env", "--default-signal", *command]
        return subprocess.Popen(command, env=self.environment, start_new_session=True)

    def hang_in(self, name):
        """Returns a function that waits for the program to start, and gives its child's id."""
        noted = self.root / "child"
        self.install(
            name,
            f'[ "$3" = --version ] && exit; mktemp -d; '
            f"sleep 600 & echo $! >{noted}.new; mv {noted}.new {noted}; wait",
        )
        return lambda: wait_until(noted.exists) or int(noted.read_text())

    def version(self):
        asking = ["bash", "-c", f"source {self.scripts}/common.sh && toolchain_version"]
        return subprocess.check_output(asking, env=self.environment)

    def with_working_install(self):
        for name, content in {
            "lock": b"",
            "version": self.version(),
            "rust/bin/rustc": b"works",
            "done/compiler": b"1.63.0 ",
        }.items():
            (self.prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (self.prefix / name).write_bytes(content)
        return self.installed()

    def installed(self):
        files = (path for path in self.prefix.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if path.parent.name != "logs"}

    def offer_archive(self, damage=lambda content: content):
        files = {"version": self.version(), "rust/bin/rustc": os.urandom(200_000)}
        self.served["/archive"] = content = damage(archive_of(files))
        return ["--from", f"{self.address}/archive", "--sha256", sha256(content)]


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.ended.set()
    machine.server.shutdown()


def has_got_the_source(done):
    """The stand-in for micromamba fails the step that follows."""
    return "this step failed: fetching LLVM" in done.stderr


def test_rusts_server_is_enough_with_no_apt(machine):
    machine.install("apt-get", "exit 127")
    machine.served[ON_RUSTS_SERVER] = SOURCES["RUST"]
    assert has_got_the_source(machine.run("setup"))
    assert machine.asked == [ON_RUSTS_SERVER]


@pytest.mark.parametrize("answer", [None, b"a proxy's page", SOURCES["RUST"][:-9], STALL])
def test_each_route_falls_through_to_the_next(machine, answer):
    machine.environment["VECADD_RUSTC_SOURCE"] = f"{machine.address}/named"
    machine.served = {"/named": answer, ON_RUSTS_SERVER: answer, ON_DEBIANS: SOURCES["DEBIAN"]}
    assert has_got_the_source(machine.run("setup"))
    assert list(dict.fromkeys(machine.asked)) == ["/named", ON_RUSTS_SERVER, ON_DEBIANS]


def test_a_rustup_toolchain_that_does_not_work_falls_through_too(machine):
    root, lib = machine.root / "rustup", "lib/rustlib/x86_64-unknown-linux-gnu/lib"
    core = "lib/rustlib/src/rust/library/core/Cargo.toml"
    libraries = ["libstd-0.rlib", "librustc_middle-0.rlib", "libLLVM.so"]
    for name in ["bin/cargo", core, *(f"{lib}/{name}" for name in libraries)]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    machine.install("rustup", f"echo {root}")
    assert "did not work, so the compiler is built from source" in machine.run("setup").stderr
    assert ON_RUSTS_SERVER in machine.asked


@pytest.mark.parametrize("apt_says", ["mirror+file:/etc/apt/mirrors.txt/pool", "{}/ubuntu"])
def test_the_last_error_lists_what_was_tried(machine, apt_says):
    machine.install("apt-get", f"echo \"'{apt_says.format(machine.address)}/rust-src.deb'\"")
    machine.served[ON_RUSTS_SERVER] = b"something else"
    done = machine.run("setup")
    error = done.stderr.rpartition("error: the source")[2]
    assert done.returncode == 1
    assert f"{ON_RUSTS_SERVER}: its SHA-256 is not" in error
    assert ("404" in error) == ("ubuntu" in apt_says) and "mirror+file" not in error
    assert "rustup toolchain install 1.63.0 -c rustc-dev" in error


def test_a_stalled_archive_times_out(machine):
    arguments = machine.offer_archive()
    machine.served["/archive"] = STALL
    assert "could not be downloaded" in machine.run("setup", *arguments).stderr


@pytest.mark.parametrize(
    "damage, step", [(lambda content: content[:-50_000], "unpacking"), (bytes, "fetching libNVVM")]
)
def test_a_bad_archive_leaves_a_working_install_as_it_was(machine, damage, step):
    before = machine.with_working_install()
    done = machine.run("setup", *machine.offer_archive(damage))
    assert f"this step failed: {step}" in done.stderr
    assert machine.installed() == before


def test_an_install_that_a_killed_set_up_had_set_aside_comes_back(machine):
    before = machine.with_working_install()
    child = machine.hang_in("python3")
    setup = machine.start("bash", machine.scripts / "setup", *machine.offer_archive())
    os.killpg(os.getpgid(child()), signal.SIGKILL)
    setup.wait()
    assert machine.installed() != before
    assert "ready" in machine.run("setup").stdout
    assert machine.installed() == before


@pytest.mark.parametrize(
    "by_vecadd, kill, number",
    [
        (False, os.kill, signal.SIGTERM),
        (False, os.kill, signal.SIGHUP),
        (True, os.killpg, signal.SIGTERM),
        (True, os.kill, signal.SIGTERM),
        (True, os.kill, signal.SIGKILL),
    ],
)
def test_a_signal_ends_the_children_and_leaves_no_folder(machine, by_vecadd, kill, number):
    before = machine.with_working_install()
    child = machine.hang_in("python3")
    command = [os.environ["VECADD_BIN"], "toolchain", "setup"]
    command = command if by_vecadd else ["bash", machine.scripts / "setup"]
    setup = machine.start(*command, *machine.offer_archive())
    grandchild = child()
    kill(setup.pid, number)
    assert setup.wait(timeout=60) != 0
    wait_until(lambda: not is_running(grandchild) and not any((machine.root / "tmp").iterdir()))
    assert machine.installed() == before and not (machine.prefix / "tmp").exists()


def test_a_build_during_a_set_up_goes_on_without_the_toolchain(machine):
    child = machine.hang_in("python3")
    setup = machine.start("bash", machine.scripts / "setup", *machine.offer_archive())
    child()
    done = machine.run("compile", "sources", "sm_52", "", "out.ptx")
    setup.terminate()
    setup.wait()
    assert done.returncode == 3 and "is still being set up" in done.stderr
